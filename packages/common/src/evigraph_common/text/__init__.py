"""Plain text: its sentences, the stems of its words, and names reduced so that spellings agree."""
