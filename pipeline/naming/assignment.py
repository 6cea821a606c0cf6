"""Assignment of unique names to landmarks from the candidates that providers yield."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pipeline.naming.models import CatalogRecord, LandmarkName, NameSource
from pipeline.text.normalization import normalize_text
from pipeline.text.phrase_parser import ParsedPhrase


class Referent(NamedTuple):
    """The object that a name denotes. A landmark with a compound name has two."""

    rank: int
    name: str
    is_area: bool
    theme: str | None


class NameCandidate(NamedTuple):
    """A provider's proposal to give `name` to the landmark at `rank`."""

    rank: int
    name: LandmarkName
    referent: Referent | None = None
    phrases: tuple[ParsedPhrase, ...] = ()
    """The phrases that denote `referent`, starting with the name's own."""
    replaces_name: bool = False
    """Whether it supersedes the name from an earlier candidate."""
    record: CatalogRecord | None = None
    """A matching record, which is linked to the landmark even if `name` is rejected."""


class NameRegistry:
    """The names assigned so far in one destination. Providers only read it."""

    def __init__(self) -> None:
        self.names: dict[int, LandmarkName] = {}
        """By landmark rank."""
        self.records: dict[int, CatalogRecord] = {}
        """By landmark rank."""
        self._ranks_by_key: dict[str, int] = {}
        self._referents: dict[frozenset[str], Referent] = {}

    def get_referent(self, phrase: ParsedPhrase) -> Referent | None:
        """Return the named object that `phrase` denotes, if any."""
        return self._referents.get(phrase.signature)

    def accepts_candidate(self, candidate: NameCandidate) -> bool:
        """Test whether `candidate` may be assigned, by the rules of `assign_names`."""
        rank, current = candidate.rank, self.names.get(candidate.rank)
        if candidate.name.source is NameSource.CURATOR:
            return True
        if current and (current.source is NameSource.CURATOR or not candidate.replaces_name):
            return False
        referent = self.get_referent(candidate.phrases[0]) if candidate.phrases else None
        is_unique = self._ranks_by_key.get(normalize_text(candidate.name.text), rank) == rank
        return is_unique and (referent is None or referent.rank == rank)

    def add_candidate(self, candidate: NameCandidate) -> None:
        """Assign the name of `candidate`, and reserve its text and phrases."""
        rank, name, referent = candidate.rank, candidate.name, candidate.referent
        previous = self.names.get(rank)
        self.names[rank] = name
        self._ranks_by_key.setdefault(normalize_text(name.text), rank)
        if referent is None:
            return
        if previous and previous.proper_name != name.proper_name:
            # The phrases of the replaced name now denote the new one.
            for signature, other in self._referents.items():
                if other.rank == rank and other.name == previous.proper_name:
                    self._referents[signature] = referent
        for phrase in candidate.phrases:
            self._referents.setdefault(phrase.signature, referent)


type NameProvider = Callable[[NameRegistry], Iterable[NameCandidate]]
"""Yields candidates, best first. Each is decided before the next is requested, so a generator
sees the outcome in the registry."""


def assign_names(providers: Iterable[NameProvider]) -> NameRegistry:
    """Assign to each landmark the first acceptable candidate that `providers` yield.

    A curator's name is always accepted and never replaced. Any other candidate is rejected if its
    text or meaning belongs to another landmark, or if its landmark has a name and the candidate
    does not set `replaces_name`.
    """
    registry = NameRegistry()
    for provider in providers:
        for candidate in provider(registry):
            if candidate.record:
                registry.records.setdefault(candidate.rank, candidate.record)
            if registry.accepts_candidate(candidate):
                registry.add_candidate(candidate)
    return registry
