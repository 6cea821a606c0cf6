"""Names and themes of landmarks, and names of districts. The entry point is `stage`."""
