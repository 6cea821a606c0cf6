"""Readers of OpenStreetMap files and of an operator's list of places."""
