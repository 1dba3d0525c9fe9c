"""The shipped model for any criterion. It serves `chunk-kg ask`, and the questions of `find`."""
