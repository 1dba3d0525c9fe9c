"""A question's words: their parts of speech, cues, quantities, names and the relations that they fit."""
