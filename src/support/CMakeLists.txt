lanewise_add_layer(support)
