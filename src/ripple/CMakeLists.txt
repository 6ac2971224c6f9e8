lanewise_add_layer(ripple lower)
