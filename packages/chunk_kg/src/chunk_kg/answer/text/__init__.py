"""Answers from the documents' sentences."""
