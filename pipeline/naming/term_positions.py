"""The positions at which photographers use terms, regardless of the clusters of their photos."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pipeline.tags.vocabulary import Tags
from pipeline.text.phrase_extraction import PhraseOccurrences


@dataclass(frozen=True)
class TermPositions:
    """Looks up the uses of terms in the `tags` and `title_phrases` of `photos`."""

    photos: pl.DataFrame
    tags: Tags
    title_phrases: PhraseOccurrences

    def find_uses(self, terms: pl.DataFrame) -> pl.DataFrame:
        """Join `terms` by `key` with each distinct `photographer_index, x, y` of a use."""
        phrases = self.title_phrases
        terms = phrases.keys.to_frame("key").with_row_index("tag").join(terms, "key")
        is_requested = np.zeros(len(phrases.keys), bool)
        is_requested[terms["tag"]] = True
        tag_uses = self.tags.uses["photo_index", "tag"]
        title_uses = pl.DataFrame([phrases.photo_indices, phrases.term_indices], tag_uses.schema)
        requested = [uses.filter(is_requested[uses["tag"]]) for uses in (tag_uses, title_uses)]
        uses = pl.concat(requested).join(terms, "tag")
        positions = self.photos["photographer_index", "x", "y"][uses["photo_index"]]
        return uses.drop("photo_index", "tag").hstack(positions).unique()
