"""The operator's choices that shape a guide. Imports no numerical library, for `status`."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from pipeline.config import BuildConfig
from pipeline.core.errors import UserError
from pipeline.destinations.config import ListedDestination
from pipeline.landmarks.config import LandmarkConfig
from pipeline.presets import PRESETS

type BuildChanges = Mapping[str, Any]
"""New values for some fields of `BuildSettings`, by name."""

MAX_LISTED_DESTINATIONS = 10_000
MAX_RADIUS_KM = 100
"""The extent within which `LocalProjection` is accurate."""
NAME_PATTERN = re.compile(r"[^\x00-\x1f]{1,255}")
IMPLIED_RESETS = {
    "preset": ("sigma", "sigma_degrees", "sigma_sample_share", "xi", "sample_size"),
    "sigma": ("sigma_degrees",),
    "sigma_degrees": ("sigma",),
}
"""A change to a key resets these fields to their defaults, unless they are changed too."""


class InvalidSettingError(UserError):
    """The setting `name` has a value outside its domain."""

    def __init__(self, name: str, complaint: str) -> None:
        super().__init__(f"{name} {complaint}")
        self.name, self.complaint = name, complaint


@dataclass(frozen=True)
class BuildSettings:
    """The settings that are stored with a collection. An invalid value raises `UserError`.

    Every value must be JSON-serializable.
    """

    preset: str = "default"
    """The key in `PRESETS` of the configuration to which the other fields are applied."""
    destinations: Sequence[Sequence[Any]] = ()
    """Rows of `ListedDestination`. If there are none, destinations are detected."""
    clustering: str = "field"
    """The landmark clustering method: `field` or `meanshift`."""
    sigma: float = 0.0
    """The data field's bandwidth σ in metres, or 0 to select it by entropy."""
    sigma_degrees: float = 0.0
    """σ in degrees of both latitude and longitude, as in Chen §6.3.1, or 0 to use `sigma`."""
    sigma_sample_share: float = 0.1
    """α of Algorithm 1: the share of the photos on which the paper preset selects σ."""
    xi: float | None = None
    """The noise threshold ξ, as a mass at one point. None selects the preset's value."""
    tau: float = 0.5
    """The minimum similarity τ that joins a tag to a topic."""
    trip_gap_hours: float = 8.0
    """The gap ΔT between consecutive photos that ends a trip."""
    sample_size: int = 3000
    """The photos per destination in the Random dataset of Eynard et al., at ten per day."""

    def __post_init__(self) -> None:
        for name, is_valid, requirement in [
            ("preset", self.preset in list(PRESETS), " or ".join(PRESETS)),
            ("clustering", self.clustering in ("field", "meanshift"), "field or meanshift"),
            (
                "sigma",
                _is_between(self.sigma, 0, 0) or _is_between(self.sigma, 1, 10_000),
                "0, or 1 to 10000 metres",
            ),
            (
                "sigma_degrees",
                _is_between(self.sigma_degrees, 0, 0) or _is_between(self.sigma_degrees, 1e-5, 0.1),
                "0, or 0.00001 to 0.1",
            ),
            ("sigma", not (self.sigma and self.sigma_degrees), "0 if σ is given in degrees"),
            ("sigma_sample_share", _is_between(self.sigma_sample_share, 0.01, 1), "0.01 to 1"),
            ("xi", self.xi is None or _is_between(self.xi, 0, 1e9), "0 to 1000000000"),
            ("tau", _is_between(self.tau, math.ulp(0), 1), "greater than 0 and at most 1"),
            ("trip_gap_hours", _is_between(self.trip_gap_hours, math.ulp(0)), "greater than 0"),
            (
                "sample_size",
                _is_between(self.sample_size, 10, 1e9) and self.sample_size % 10 == 0,
                "a multiple of 10 from 10 to 1000000000",
            ),
        ]:
            if not is_valid:
                complaint = f"must be {requirement}, got {getattr(self, name)!r}."
                raise InvalidSettingError(name, complaint)
        _validate_destinations(self.destinations)

    @classmethod
    def from_values(cls, values: BuildChanges) -> Self:
        """Create settings from field `values`. Raise `UserError` if a name is unknown."""
        names = [field.name for field in fields(cls)]
        if unknown_names := values.keys() - names:
            raise UserError(
                f"{min(unknown_names)!r} is not a build setting; use one of {', '.join(names)}."
            )
        return cls(**values)

    def to_config(self) -> BuildConfig:
        """Return the configuration of the preset, with these settings applied."""
        config = PRESETS[self.preset]
        listed = tuple(ListedDestination(*row) for row in self.destinations)
        sampling = config.similarity.sampling
        sampling = replace(sampling, day_count=int(self.sample_size) // sampling.photos_per_day)
        return replace(
            config,
            trip_gap_hours=self.trip_gap_hours,
            destinations=replace(config.destinations, listed=listed),
            landmarks=self._configure_landmarks(config.landmarks),
            tags=replace(config.tags, tau=self.tau),
            similarity=replace(config.similarity, sampling=sampling),
        )

    def _configure_landmarks(self, config: LandmarkConfig) -> LandmarkConfig:
        if self.xi is not None:
            config = replace(config, clustering=replace(config.clustering, noise_potential=self.xi))
        if search := config.random_sigma_search:
            search = replace(search, sample_share=self.sigma_sample_share)
        return replace(
            config,
            method=self.clustering,
            sigma_m=self.sigma or None,
            sigma_degrees=self.sigma_degrees or None,
            random_sigma_search=search,
        )


def add_implied_resets(changes: BuildChanges) -> dict[str, Any]:
    """Return `changes` with the default of each field that they reset by `IMPLIED_RESETS`."""
    reset_names = [name for key in changes for name in IMPLIED_RESETS.get(key, ())]
    return {name: getattr(BuildSettings, name) for name in reset_names} | dict(changes)


def _is_between(value: object, minimum: float, maximum: float = math.inf) -> bool:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return is_number and minimum <= value <= maximum  # type: ignore[operator]


def _validate_destinations(rows: object) -> None:
    if not isinstance(rows, list | tuple) or len(rows) > MAX_LISTED_DESTINATIONS:
        complaint = f"must be a list of at most {MAX_LISTED_DESTINATIONS:,} rows."
        raise InvalidSettingError("destinations", complaint)
    for row in rows:
        match row:
            case [str(name), lat, lon, radius_km] if (
                NAME_PATTERN.fullmatch(name.strip())
                and _is_between(lat, -90, 90)
                and _is_between(lon, -180, 180)
                and _is_between(radius_km, 0.1, MAX_RADIUS_KM)
            ):
                continue
        raise InvalidSettingError(
            "destinations",
            "must each have a printable name, a lat within ±90, a lon within ±180 and a "
            f"radius_km from 0.1 to {MAX_RADIUS_KM}, got {repr(row)[:200]}.",
        )
