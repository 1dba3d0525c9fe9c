"""From a KB, and question files where there are any, to a dataset."""
