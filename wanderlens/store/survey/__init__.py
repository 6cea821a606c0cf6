"""Storage of studies, their participants and their answers."""
