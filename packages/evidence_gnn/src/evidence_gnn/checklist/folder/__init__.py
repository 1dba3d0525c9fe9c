"""The ranker for criteria with few labels or none. It learns what is usual from the folder that it reads."""
