"""What scores, recordings and lyrics hold."""
