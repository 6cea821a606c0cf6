"""Tags, tag scores, topics and photo selection (Chen et al. 2014, §4.2–4.4).

`vocabulary.build_tags` runs before landmark detection, and the functions of `summary` after it.
"""
