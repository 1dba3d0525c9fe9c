"""Questions as relation paths: the network that reads them, and the writer of training questions."""
