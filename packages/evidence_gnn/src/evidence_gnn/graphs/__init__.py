"""Released import paths of the similarity graph. The code is in `similarity`."""
