"""Data field clustering (Chen et al. 2014, §4.1). It needs only NumPy, so it imports quickly."""
