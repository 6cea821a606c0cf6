"""Search by name: the rows of the index, the analysis of a query, and one scoring model."""
