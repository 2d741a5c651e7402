"""Array kernels by subject, and the named feature sets that compose them."""
