"""The model that reads a question as a chain of relations, and the questions that it learns from."""
