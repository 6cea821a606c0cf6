"""Known places: reading them from files, classifying them and uniting their records."""
