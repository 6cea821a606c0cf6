"""Photos in, guide out. Knows no Flask."""
