"""From a question in words to answers with their paths."""
