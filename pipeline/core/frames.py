"""Operations on data frames that avoid the fixed cost of a Polars query."""

import polars as pl


def cast_to_schema(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Return the columns of `frame` that `schema` names, in its order and with its types."""
    return pl.DataFrame([frame.get_column(name).cast(dtype) for name, dtype in schema.items()])
