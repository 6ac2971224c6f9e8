lanewise_add_layer(lower block)
