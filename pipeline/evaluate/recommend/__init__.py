"""Offline evaluation of recommenders on trip benchmarks and built destinations."""
