"""Ways to look at a graph: a page to explore, a timeline and an MCP server."""
