lanewise_add_layer(pssa)
