"""Use cases that join the pipeline and the store. No SQL, click or Flask."""
