"""The schema, as ordered sqlite-utils migrations. Released ones are never edited."""
