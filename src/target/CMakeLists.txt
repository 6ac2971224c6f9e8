# A target may emit block IR and lower it, so these layers need each other.
lanewise_add_layer(target lower)
