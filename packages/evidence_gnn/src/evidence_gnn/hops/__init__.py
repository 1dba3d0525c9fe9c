"""The hop network: which of a question's candidate passages it needs, given the links between them."""
