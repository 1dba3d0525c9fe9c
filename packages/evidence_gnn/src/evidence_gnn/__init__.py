"""Which sentences of a document support a criterion, if any."""
