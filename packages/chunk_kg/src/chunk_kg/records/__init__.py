"""The records that the other folders pass to each other. They know of no store and no model."""
