lanewise_add_layer(simd pssa)
