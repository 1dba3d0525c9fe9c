"""Other people's formats, turned into a data set's tables."""
