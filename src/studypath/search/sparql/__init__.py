"""Read-only SPARQL 1.1. Queries run in worker processes, since the engine has no limits of its own."""
