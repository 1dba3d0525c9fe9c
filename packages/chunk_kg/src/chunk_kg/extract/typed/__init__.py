"""Facts of the ontology's types: events between names, and what a survey reports."""
