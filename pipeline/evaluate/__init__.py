"""Splits and metrics that measure the guide."""
