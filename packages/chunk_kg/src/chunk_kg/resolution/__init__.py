"""Which names belong to one entity. These functions know of no store."""
