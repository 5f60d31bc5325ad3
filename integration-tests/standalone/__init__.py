"""A real standalone cluster, whose workers each have a network of their own."""
