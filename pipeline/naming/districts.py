"""Names for districts, from the terms that their landmarks share."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from pipeline.core.arrays import (
    factorize_integers,
    factorize_strings,
    find_representative_rows,
    to_int_array,
)
from pipeline.core.destination_info import DestinationInfo
from pipeline.naming.config import DistrictNameConfig
from pipeline.naming.models import LandmarkName
from pipeline.text.concepts import load_concepts_by_key
from pipeline.text.lexicon import LEXICON_WORDS, get_toponyms
from pipeline.text.phrase_parser import capitalize_name, parse_phrase


def name_districts(
    mentions: pl.DataFrame,
    landmarks: pl.DataFrame,
    landmark_names: Sequence[LandmarkName],
    destination: DestinationInfo,
    config: DistrictNameConfig,
) -> dict[int, str]:
    """Name each district after a term that its landmarks share, or else after its best landmark.

    A district with neither is omitted from the result.
    """
    names: dict[int, str] = {}
    toponyms = get_toponyms(destination)
    for _, key, district, text in sorted(
        _find_shared_terms(mentions, landmarks, config), reverse=True
    ):
        name = capitalize_name(text)
        if (
            district not in names
            and name not in names.values()
            and _is_area_name(key, text, toponyms)
        ):
            names[district] = name
    rows = landmarks[["district", "photographer_count"]].rows()
    for (district, count), landmark_name in zip(rows, landmark_names, strict=True):
        is_well_known = landmark_name.support * count >= config.min_reference_count
        if district is not None and landmark_name.is_named and is_well_known:
            names.setdefault(district, f"Around {landmark_name.proper_name}")
    return dict(sorted(names.items()))


def _find_shared_terms(
    mentions: pl.DataFrame, landmarks: pl.DataFrame, config: DistrictNameConfig
) -> list[tuple[float, str, int, str]]:
    """Return the score, key, district and text of each term that is spread over a district."""
    if len(landmarks) < config.min_landmarks:
        return []
    landmark_districts = to_int_array(landmarks["district"]) + 1  # 0 means no district.
    district_sizes = np.bincount(landmark_districts)
    district_counts = np.bincount(landmark_districts, to_int_array(landmarks["photographer_count"]))

    # Aggregate the mentions by (district, term).
    mention_districts = landmark_districts[to_int_array(mentions["landmark_rank"])]
    mention_counts = to_int_array(mentions["photographer_count"])
    _, groups = factorize_integers(mention_districts << 32 | factorize_strings(mentions["key"])[1])
    rows = find_representative_rows(groups)
    districts, counts = mention_districts[rows], np.bincount(groups, mention_counts)
    concentration = np.bincount(groups, mentions["concentration"].to_numpy())
    max_counts = np.zeros(len(rows), np.int64)
    np.maximum.at(max_counts, groups, mention_counts)

    min_landmarks = np.maximum(
        config.min_landmarks, config.min_coverage * district_sizes[districts]
    )
    mask = (
        (districts > 0)
        & (np.bincount(groups) >= min_landmarks)
        & (max_counts <= config.max_landmark_share * counts)
        & (counts >= config.min_support * district_counts[districts])
        & (concentration >= config.min_concentration)
    )
    scores = ((counts - max_counts) * concentration)[mask].tolist()
    keys, texts = (column.to_list() for column in mentions[["key", "text"]][rows[mask]])
    return list(zip(scores, keys, (districts[mask] - 1).tolist(), texts, strict=True))


def _is_area_name(key: str, text: str, toponyms: frozenset[str]) -> bool:
    if key in LEXICON_WORDS or key in toponyms or key in load_concepts_by_key():
        return False
    parsed = parse_phrase(text)
    if parsed.is_sentence or toponyms.issuperset(parsed.content_words):
        return False
    return parsed.is_area if parsed.place_type else bool(parsed.proper_words)
