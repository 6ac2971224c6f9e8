lanewise_add_layer(report support)
