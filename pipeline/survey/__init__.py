"""The survey of Eynard et al. (§5): its questions, and the analysis of its answers."""
