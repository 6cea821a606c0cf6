"""Destination similarity: systems A to D of Eynard et al. (2012), and our system E."""

lazy from pipeline.similarity.compare import Similarities, compare_destinations
lazy from pipeline.similarity.landmark_concepts import extract_landmark_concepts
lazy from pipeline.similarity.profile import build_destination_profile

__all__ = [
    "Similarities",
    "build_destination_profile",
    "compare_destinations",
    "extract_landmark_concepts",
]
