lanewise_add_layer(ripple simd)
