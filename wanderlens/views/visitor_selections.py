"""The landmarks that a visitor likes or has seen. They arrive in the URL and are never stored."""

from dataclasses import dataclass
from typing import Self

from flask import request

from wanderlens.store import landmark_queries
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views.context import get_guide_connection
from wanderlens.views.errors import abort_translated
from wanderlens.views.query_parameters import parse_landmark_ids


@dataclass(frozen=True)
class VisitorSelections:
    """The liked and the seen landmarks, which may belong to any destination."""

    liked: list[Landmark]
    seen: list[Landmark]
    dropped_count: int = 0
    """The number of requested ids that lead to no landmark."""

    @classmethod
    def from_request(cls) -> Self:
        """Parse the `liked` and `seen` parameters, following merges and dropping the other ids."""
        liked_ids, seen_ids = parse_landmark_ids("liked"), parse_landmark_ids("seen")
        landmarks_by_id = load_current_landmarks([*liked_ids, *seen_ids])

        def list_distinct_landmarks(ids: list[int]) -> list[Landmark]:
            landmarks = filter(None, map(landmarks_by_id.get, ids))
            return list({landmark.id: landmark for landmark in landmarks}.values())

        return cls(
            liked=list_distinct_landmarks(liked_ids),
            seen=list_distinct_landmarks(seen_ids),
            dropped_count=len({*liked_ids, *seen_ids} - landmarks_by_id.keys()),
        )

    @property
    def ids(self) -> dict[str, list[int]]:
        """The landmark ids by parameter name."""
        return {
            "liked": [landmark.id for landmark in self.liked],
            "seen": [landmark.id for landmark in self.seen],
        }

    @property
    def query(self) -> dict[str, str]:
        """The query parameters that preserve these selections in a link."""
        return {name: ",".join(map(str, ids)) for name, ids in self.ids.items() if ids}

    def mark_as_seen(self, landmarks: list[Landmark]) -> VisitorSelections:
        """Return a copy in which `landmarks` are seen, and no seen landmark is liked."""
        seen_by_id = {landmark.id: landmark for landmark in [*self.seen, *landmarks]}
        liked = [landmark for landmark in self.liked if landmark.id not in seen_by_id]
        return VisitorSelections(liked, list(seen_by_id.values()))

    def get_ranks(self, slug: str) -> tuple[list[int], list[int]]:
        """Return the ranks of the liked and of the seen landmarks in destination `slug`."""
        return (
            [landmark.rank for landmark in self.liked if landmark.destination == slug],
            [landmark.rank for landmark in self.seen if landmark.destination == slug],
        )


def load_current_landmarks(ids: list[int]) -> dict[int, Landmark]:
    """Map each of `ids` to its sight, following merges and replacing a spot by its parent.

    An id that was never assigned is an error only under `/api/`, where a program sent it.
    """
    if not ids:
        return {}
    connection = get_guide_connection()
    current_ids = landmark_queries.resolve_landmark_ids(connection, ids)
    if request.blueprint == "api" and (unknown_ids := set(ids) - current_ids.keys()):
        abort_translated(
            400,
            "There is no landmark %(unknown_ids)s; take it off the list.",
            unknown_ids=min(unknown_ids),
        )
    landmarks = landmark_queries.get_landmarks_by_id(connection, current_ids.values())
    parent_ids = {landmark.parent_id for landmark in landmarks.values() if landmark.parent_id}
    landmarks |= landmark_queries.get_landmarks_by_id(connection, parent_ids - landmarks.keys())
    return {
        issued_id: landmarks[sight_id]
        for issued_id, current_id in current_ids.items()
        if current_id in landmarks and (sight_id := landmarks[current_id].sight_id)
    }
