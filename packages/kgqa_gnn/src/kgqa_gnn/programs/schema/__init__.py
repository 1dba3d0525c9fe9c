"""What a KB's triples say about it: kinds of entity, numbers and dates, and typed steps."""
