lanewise_add_layer(autovec lower)
