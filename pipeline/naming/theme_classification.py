"""Classification of landmarks into themes, by their names and by keywords in their terms."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import polars as pl

from pipeline.core.arrays import IntArray, mark_members
from pipeline.naming.assignment import NameRegistry
from pipeline.naming.config import ThemeConfig
from pipeline.naming.phrase_scoring import PhrasesByRank
from pipeline.tags.vocabulary import MIN_PHOTOGRAPHERS_PER_TAG
from pipeline.text.lexicon import PLACE_TYPES
from pipeline.text.normalization import normalize_text
from pipeline.text.themes import THEME_KEYWORDS, THEME_NOUNS

# These are photographed from a distance, so their keywords may describe another landmark.
_BUILDING_THEMES = frozenset(
    {"churches", "temples", "castles", "bridges", "theatre", "museums", "squares"}
)
# For these, a place type ("Fountain") is a better noun than the theme's own ("Sculpture").
_SPECIFIC_NOUN_THEMES = frozenset({"monuments", "temples", "castles"})
_THEMES_BY_KEY = {key: each.theme for key, each in PLACE_TYPES.items() if each.theme} | {
    normalize_text(word): theme for theme, words in THEME_KEYWORDS.items() for word in words
}


class ThemeSignal(NamedTuple):
    """The evidence for one theme at one landmark."""

    theme: str
    photographer_count: float
    """An estimate of the photographers who use any of its keywords."""
    support: float
    noun: str
    """The noun for a positional name: "Fountain", "Street art"."""


class ThemeClassifier:
    """Assigns themes from the keywords in `mentions` that are overrepresented at a landmark."""

    def __init__(
        self,
        mentions: pl.DataFrame,
        phrases: PhrasesByRank,
        landmark_photographer_counts: IntArray,
        config: ThemeConfig,
    ) -> None:
        self._phrases, self._config = phrases, config
        self._signals = _detect_signals(mentions, landmark_photographer_counts.tolist(), config)

    def get_signals(self, rank: int, registry: NameRegistry) -> list[ThemeSignal]:
        """Return the signals at `rank`, strongest first, except those of other named buildings."""
        if not (signals := self._signals.get(rank)):
            return []
        foreign_counts: dict[str | None, int] = {}
        for phrase in self._phrases.get(rank, []):
            referent = registry.get_referent(phrase.parsed)
            if referent and referent.rank != rank and referent.theme in _BUILDING_THEMES:
                foreign_counts.setdefault(referent.theme, phrase.photographer_count)
        min_count = self._config.min_relative_count * signals[0].photographer_count
        explained_share = self._config.min_explained_share
        return [
            signal
            for signal in signals
            if signal.photographer_count >= min_count
            and foreign_counts.get(signal.theme, 0) < explained_share * signal.photographer_count
        ]

    def classify_landmark(self, rank: int, registry: NameRegistry) -> tuple[str, ...]:
        """Return the themes of the landmark at `rank`, starting with the one its name implies."""
        keyword_themes = (signal.theme for signal in self.get_signals(rank, registry))
        themes = dict.fromkeys([registry.names[rank].theme, *keyword_themes])
        return tuple(filter(None, themes))[: self._config.max_themes]


def _detect_signals(
    mentions: pl.DataFrame, landmark_counts: list[int], config: ThemeConfig
) -> dict[int, list[ThemeSignal]]:
    """Return the overrepresented themes by landmark rank, strongest first."""
    keywords: dict[tuple[int, str], list[tuple[int, str]]] = defaultdict(list)
    rows = np.flatnonzero(mark_members(mentions["key"].to_list(), _THEMES_BY_KEY.keys()))
    columns = (
        "landmark_rank",
        "key",
        "photographer_count",
        "is_proper",
        "tag_count",
        "standalone_count",
    )
    for rank, key, count, is_proper, tag_count, standalone_count in mentions[columns][rows].rows():
        # A capitalized keyword inside a title is part of a name: Bar Harbor is not a bar.
        effective_count = max(tag_count, standalone_count) if is_proper else count
        keywords[rank, _THEMES_BY_KEY[key]].append((effective_count, key))

    signals, theme_totals = defaultdict(list), defaultdict[str, float](float)
    for (rank, theme), counts in keywords.items():
        # A theme's keywords share many photographers, so all but the most used count half.
        max_count, key = max(counts)
        estimate = (max_count + sum(count for count, _ in counts)) / 2
        theme_totals[theme] += estimate
        support = estimate / landmark_counts[rank]
        signals[rank].append(ThemeSignal(theme, estimate, support, _select_noun(key, theme)))

    total_count = sum(landmark_counts)

    def is_overrepresented(signal: ThemeSignal, rank: int) -> bool:
        count_elsewhere = theme_totals[signal.theme] - signal.photographer_count
        baseline = count_elsewhere / max(total_count - landmark_counts[rank], 1)
        threshold = min(
            max(config.min_lift * baseline, config.min_support), config.sufficient_support
        )
        return (
            signal.photographer_count >= MIN_PHOTOGRAPHERS_PER_TAG and signal.support >= threshold
        )

    return {
        rank: sorted(
            (signal for signal in unfiltered if is_overrepresented(signal, rank)),
            key=lambda signal: (-signal.photographer_count, signal.theme),
        )
        for rank, unfiltered in signals.items()
    }


def _select_noun(key: str, theme: str) -> str:
    place_type = PLACE_TYPES.get(key)
    if place_type and place_type.theme == theme and theme in _SPECIFIC_NOUN_THEMES:
        return place_type.name.capitalize()
    return THEME_NOUNS[theme]
