"""The vocabulary of place types. Views import this, so it needs no NumPy or Polars."""

from dataclasses import dataclass

from pipeline.text.data_files import read_data_rows

DEFAULT_PLACE_TYPE = "attraction"
"""The type of a sight for which there is no evidence of another."""


@dataclass(frozen=True)
class PlaceType:
    """A language-independent type of place, such as a bridge. `place_types.csv` has the values."""

    name: str
    """The English noun, which is also the stored `place_type`."""
    themes: tuple[str, ...]
    """Keys of `THEME_LABELS`, main theme first."""
    extent: str
    """`area` if visitors walk through it, `single` if a town usually has one, or empty."""
    family: str
    """The group of types that photographers use interchangeably: basilica and church."""
    is_suggested: bool
    """Whether recommendations and plans include it without a request from the visitor."""
    visit_minutes: int
    refines: tuple[str, ...]
    """The types stated by a name that evidence of this type replaces: a tower is a skyscraper."""
    keywords: tuple[str, ...]

    @property
    def theme(self) -> str:
        """The main theme, or the empty string."""
        return self.themes[0] if self.themes else ""


def _split_cell(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split("|")))


PLACE_TYPES_BY_NAME = {
    row["type"]: PlaceType(
        name=row["type"],
        themes=_split_cell(row["themes"]),
        extent=row["extent"],
        family=row["family"] or row["type"],
        is_suggested=row["suggested"] == "yes",
        visit_minutes=int(row["minutes"]),
        refines=_split_cell(row["refines"]),
        keywords=_split_cell(row["keywords"]),
    )
    for row in read_data_rows("place_types.csv")
}
