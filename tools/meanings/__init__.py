"""When two readings say the same, in each language that score_normalizer.py scores."""
