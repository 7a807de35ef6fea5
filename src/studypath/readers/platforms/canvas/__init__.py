"""Canvas Data 2, and dumps of Canvas's database."""
