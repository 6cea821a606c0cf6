"""Wanderlens beside its peers and floors. `make bench` runs all; `ARGS="pages"` runs some."""
