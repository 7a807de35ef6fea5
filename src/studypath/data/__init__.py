"""The plain tables, and the indexed forms of them that models work on."""
