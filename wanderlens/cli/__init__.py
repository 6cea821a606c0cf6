"""The command line, one module per command. Heavy imports are lazy, so that `--help` is fast."""
