"""The user's options for an import."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ColumnMapping:
    """How the columns of a table were understood."""

    columns: tuple[tuple[str, str], ...]
    """Pairs of a field and the header that supplied it."""
    unused_columns: tuple[str, ...]
    suggestions: tuple[tuple[str, str], ...]
    """Pairs of a missing field and the header of an unused column that resembles it."""


@dataclass(frozen=True)
class ImportOptions:
    """Properties of a file that cannot always be detected from its content."""

    encoding: str = "utf-8-sig"
    columns: Mapping[str, str] = field(default_factory=dict)
    """Maps a field to a header, dotted path or one-based column number; "" excludes the field."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February. `None` detects the order from the other dates."""
    year_first: bool = False
    """Whether 24-05-04 is in 2024."""
    swap_coordinates: bool = False
    lon_first: bool | None = None
    """Whether the list [4.8, 45.7] starts with the longitude. `None` detects it if possible."""
    tag_separator: str | None = None
    """A space, or a character that keeps spaces inside tags. `None` detects it if possible."""
    photographer: str | None = None
    """The default for rows that have no photographer."""
    include_released_keys: bool = False
    """Whether to also compute each row as version 0.1 did, to match the photos that it stored."""
    on_column_mapping: Callable[[ColumnMapping], None] | None = None
    """Receives the mapping of each batch that is read."""
