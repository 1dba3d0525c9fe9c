"""Questions read as small typed programs, with a ranker that needs no training on the KB at hand."""
