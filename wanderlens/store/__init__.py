"""SQL and serialization: migrations, bulk writes and queries."""
