"""What a question asks, read from its grammar alone."""
