"""Answers to questions, from the graph's facts or from the documents' sentences."""
