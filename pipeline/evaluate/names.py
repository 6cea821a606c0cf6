"""Evaluation of landmark names against Div400, which labels each photo with its monument.

No other module reads those labels.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from xml.etree import ElementTree
from zlib import crc32

import polars as pl

from pipeline.core.errors import UserError
from pipeline.text.lexicon import PLACE_TYPES
from pipeline.text.phrase_parser import ParsedPhrase, parse_phrase

MIN_WORD_SIMILARITY = 0.8
NAME_MATCH_RULE = (
    "A monument is found if any of its photos lies in a landmark; its main landmark is the one "
    "with most of its photographers. The name or local name identifies it if they share a word "
    "that is not a place type (or all words, if the monument has no other), their place types do "
    "not conflict, and either one contains all words of the other or they share two words. Place "
    f"types match across languages, and other words at {MIN_WORD_SIMILARITY:.0%} string "
    "similarity. Positional names never count; either part of a compound name may match."
)


@dataclass(frozen=True)
class NameScores:
    """The result of `evaluate_names`."""

    monuments: pl.DataFrame
    """`monument, name, local_name, half, identified` for each monument that was found.

    `half` is "development" or "held out".
    """
    monument_count: int
    """All monuments, including those that were not found."""

    def compute_accuracy(self, half: str | None = None) -> float:
        """Return the share of found monuments that are identified, in `half` or overall."""
        rows = self.monuments.filter(half=half) if half else self.monuments
        return int(rows["identified"].sum()) / max(len(rows), 1)


def evaluate_names(directory: Path, photo_names: pl.DataFrame) -> NameScores:
    """Score `photo_names` against the Div400 XML files in `directory` by `NAME_MATCH_RULE`.

    `photo_names` has `key, name, local_name, is_named` for each photo that lies in a landmark.
    """
    ground_truth = read_ground_truth(directory)
    counts = ["photographer_count", "photo_count"]
    main_landmarks = (
        ground_truth.join(photo_names, on="key")
        .group_by("monument", "name", "local_name", "is_named")
        .agg(photographer_count=pl.col("photographer").n_unique(), photo_count=pl.len())
        .sort("monument", *counts, "name", descending=[False, True, True, False])
        .unique("monument", keep="first", maintain_order=True)
        .drop(counts)
    )
    halves = list(map(assign_half, main_landmarks["monument"]))
    is_identified = [
        is_named and any(identifies_monument(name, monument) for name in names if name)
        for monument, *names, is_named in main_landmarks.rows()
    ]
    monuments = main_landmarks.drop("is_named").with_columns(
        half=pl.Series(halves, dtype=pl.String),
        identified=pl.Series(is_identified, dtype=pl.Boolean),
    )
    return NameScores(monuments, ground_truth["monument"].n_unique())


def assign_half(monument: str) -> str:
    """Return "development" or "held out", by a checksum of the label `monument`."""
    return "held out" if crc32(monument.encode()) % 2 else "development"


def read_ground_truth(directory: Path) -> pl.DataFrame:
    """Read `key, photographer, monument` rows from the Div400 XML files in `directory`."""
    rows = []
    for path in sorted(directory.glob("*.xml")):
        try:
            root = ElementTree.parse(path).getroot()
        except (ElementTree.ParseError, OSError) as error:
            raise UserError(
                f"Cannot parse {path} as XML ({error}); restore or remove it."
            ) from None
        if monument := root.get("monument"):
            rows += [
                (f"flickr:{photo.get('id')}", photo.get("username"), monument) for photo in root
            ]
    if not rows:
        raise UserError(
            f"{directory} has no photos of named monuments; expected Div400's XML directory."
        )
    return pl.DataFrame(rows, ["key", "photographer", "monument"], orient="row")


def identifies_monument(name: str, monument: str) -> bool:
    """Test whether `name` matches the Div400 label `monument` by `NAME_MATCH_RULE`.

    A label may include a town ("Atomium in Brussels") or alternatives ("A or B").
    """
    labels = re.split(r" in | \(", monument)[0].split(" or ")
    return any(
        _are_phrases_equivalent(parse_phrase(part), parse_phrase(label))
        for part in (name, *name.split(", "))
        for label in labels
    )


def _are_phrases_equivalent(name: ParsedPhrase, label: ParsedPhrase) -> bool:
    name_families = {place_type.family for place_type in name.place_types}
    label_families = {place_type.family for place_type in label.place_types}
    if name_families and label_families and name_families.isdisjoint(label_families):
        return False
    name_words, label_words = name.content_words, label.content_words
    shared = [
        word
        for word in label_words
        if any(_are_words_equivalent(word, other) for other in name_words)
    ]
    is_informative = len(shared) == len(label_words) or any(
        word not in PLACE_TYPES for word in shared
    )
    return is_informative and len(shared) >= min(2, len(name_words), len(label_words))


def _are_words_equivalent(word: str, other: str) -> bool:
    if word in PLACE_TYPES and other in PLACE_TYPES:
        return PLACE_TYPES[word] == PLACE_TYPES[other]
    return SequenceMatcher(None, word, other).ratio() >= MIN_WORD_SIMILARITY
