"""The evidence model for any criterion, which ships trained. It serves `find` and `chunk-kg ask`."""
