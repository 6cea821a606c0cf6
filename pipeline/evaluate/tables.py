"""The results of an evaluation, in a form that can be printed or written as data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Measurement:
    """A number with its display format. NaN means that the data does not define it."""

    value: float
    margin: float = math.nan
    """The half-width of the 95% confidence interval."""
    format_spec: str = ".3f"

    def __str__(self) -> str:
        numbers = [] if math.isnan(self.value) else [self.value, self.margin]
        return " ± ".join(
            format(each, self.format_spec) for each in numbers if not math.isnan(each)
        )


type Cell = Measurement | str | int | None
"""None means not applicable: the data lacks an input of the method."""

type Row = Mapping[str, Cell]
"""Cells by column heading. The first one labels the row."""


class Table(NamedTuple):
    title: str
    rows: Sequence[Row]
