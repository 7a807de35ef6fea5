"""What `kgcn` and `decay` share: the graph as triples, samples of it, graph embeddings, and training."""
