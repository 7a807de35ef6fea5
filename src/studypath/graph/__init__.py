"""The knowledge graph: concepts, what teaches them, and what must be learned first."""
