"""Tunable values of tag labelling, tag selection, topics and galleries."""

from dataclasses import dataclass

from pipeline.text.config import PhraseConfig, SegmentationConfig


@dataclass(frozen=True)
class TagConfig:
    """How tags are labelled, and how many tags, topics and photos represent a landmark."""

    phrases: PhraseConfig = PhraseConfig()
    segmentation: SegmentationConfig = SegmentationConfig()
    max_label_titles: int = 20_000
    """Titles scanned for the spelling of tags. Spellings converge well before this."""
    support_factor: float = 0.4
    """A shown tag needs this × √(the landmark's photographers) photographers: 8 of 400."""
    idf_smoothing: int = 1
    """Landmarks without tags that Eq. 7 counts, so that a sole landmark's scores are not zero."""
    merge_name_variants: bool = True
    """Whether words of a longer tag are dropped, and topics within a landmark's name merged."""
    count_edges_by_photos: bool = False
    """Whether the topic graph counts photos, as in §4.3, instead of photographers."""
    cloud_size: int = 100
    """Tags in a destination's tag cloud."""
    tau: float = 0.5
    """The minimum weight of an edge in the topic graph (τ of Algorithm 2)."""
    max_topics: int = 6
    """Topics shown per landmark."""
    max_subtopics: int = 8
    """Subtopics shown per topic."""
    photos_per_topic: int = 3
    """Photos shown per topic. With the gallery that makes 30, Flickr's limit for a page."""
    gallery_size: int = 12
    """Photos in the gallery of a landmark or destination."""
