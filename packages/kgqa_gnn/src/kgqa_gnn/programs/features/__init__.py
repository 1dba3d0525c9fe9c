"""The evidence for a program, as named numbers. Only the lexical features belong to a domain."""
