"""Trip planning: visits over several days from a base, within opening hours."""
