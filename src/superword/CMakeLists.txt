lanewise_add_layer(superword simd)
