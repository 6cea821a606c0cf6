"""Curation: edits, the review queue, and inspection of the data behind a guide."""
