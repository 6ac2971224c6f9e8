lanewise_add_layer(analysis pssa report)
