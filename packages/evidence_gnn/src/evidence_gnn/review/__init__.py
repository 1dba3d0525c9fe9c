"""A reviewer's side of the work: tables and workbooks to correct, and what to label next."""
