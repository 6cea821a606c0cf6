"""Tunable values of the review queue. They do not affect a guide."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LandmarkCheckConfig:
    """Checks of landmarks. A weight is multiplied by the landmark's photographer count."""

    max_landmarks: int = 1000
    """Only the top-ranked landmarks are checked; visitors rarely see the others."""
    max_summarized_landmarks: int = 50
    """The top-ranked landmarks that determine a destination's review priority."""
    min_name_support: float = 0.1
    """A name that a smaller share of the photographers use is weak."""
    duplicate_distance_m: float = 400.0
    """Maximum distance between two landmarks whose names count as duplicates."""
    min_dominant_share: float = 0.5
    """Share of a landmark's photos at which one photographer dominates it."""
    min_dominant_photos: int = 20
    """Fewer photos by one photographer are an ordinary visit."""
    max_suggested_names: int = 3
    """Alternative names offered per landmark."""
    unnamed_weight: float = 1.0
    """The name only gives a position."""
    duplicate_name_weight: float = 0.8
    """The name contains that of a higher-ranked neighbour."""
    generic_name_weight: float = 0.8
    """The name is a word of the lexicon."""
    borrowed_name_weight: float = 0.5
    """The name describes a view or a side of another landmark."""
    weak_name_weight: float = 0.1
    """The name is below `min_name_support`."""
    spot_factor: float = 0.1
    """Multiplies the priority of a spot, which is in no list and on no map of its destination."""


@dataclass(frozen=True)
class TagCheckConfig:
    """Checks of the tags that visitors see."""

    weight: float = 8.0
    """Multiplied by √photographers, because a widely used tag is less likely to be wrong."""
    affix_length_bounds: tuple[int, int] = (5, 12)
    """Lengths of the prefixes and suffixes that are looked up in the blacklist, inclusive."""
    min_spam_photos_per_photographer: int = 25
    """This many photos per photographer indicate that whole albums were tagged."""
    max_spam_photographers: int = 10
    """A tag with more photographers is never spam."""
    min_concatenation_length: int = 24
    """This many consecutive word characters indicate concatenated words."""
    min_fragment_cooccurrence: float = 0.8
    """Share of a fragment's photographers at landmarks where the longer tag is used too."""


@dataclass(frozen=True)
class PlaceCandidateConfig:
    """The catalog places that a landmark's page and the queue offer to link."""

    max_distance_m: float = 600.0
    half_distance_m: float = 50.0
    """A place's notability counts half at this distance."""
    max_option_count: int = 5
    max_suggestion_distance_m: float = 30.0
    """The queue offers only adjacent places."""
    min_suggestion_notability: float = 0.15
    max_suggestion_count: int = 2
