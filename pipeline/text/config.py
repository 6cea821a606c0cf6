"""Tunable values of phrase extraction and word segmentation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PhraseConfig:
    """How phrases are extracted from titles, and which spelling represents a phrase."""

    max_title_length: int = 120
    """Characters read from a title. Longer text is a description."""
    max_phrase_words: int = 7
    """Words in a phrase. "Basilica di Santa Maria del Fiore" has six."""
    miscased_weight: float = 0.4
    """Weight of a spelling in one case or with wrong capitals: "Musée GADAGNE", "Arch Of Titus"."""
    accented_weight: float = 3.0
    """Weight of a spelling with accents, which are often omitted and rarely added."""


@dataclass(frozen=True)
class SegmentationConfig:
    """Which concatenated tags are split into words."""

    min_tag_length: int = 8
    """Characters. Shorter tags split by coincidence: "car pet"."""
    max_tag_length: int = 48
    """Characters. Longer tags are left unsplit."""
