"""Text processing shared by all stages: normalization, the lexicon, tokens and phrases."""
