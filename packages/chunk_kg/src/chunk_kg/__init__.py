"""Documents to a knowledge graph whose every edge has a quote."""
