"""Landmark recommendations for site visitors and for photographers in the data."""
