"""Landmark detection and per-landmark statistics. The entry point is `detection`."""
