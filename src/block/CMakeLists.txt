lanewise_add_layer(block analysis target)
