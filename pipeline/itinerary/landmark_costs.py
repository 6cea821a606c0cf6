"""Travel costs on foot between landmarks, by rank."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pipeline.core.arrays import ComplexArray, FloatArray
from pipeline.routing.travel_costs import TravelCosts


@dataclass(eq=False)
class LandmarkCosts:
    """The rows of the symmetric cost matrix that one request needs, computed on first use."""

    travel_costs: TravelCosts
    coordinates: ComplexArray
    """Of every landmark, by rank."""
    _rows: dict[int, FloatArray] = field(default_factory=dict)

    def get_minutes(self, ranks: Sequence[int]) -> FloatArray:
        """Return the travel times from each of `ranks` (rows) to every landmark."""
        return np.array([self._get_row(rank)[0] for rank in ranks])

    def get_metres(self, ranks: Sequence[int]) -> FloatArray:
        """Return the distances from each of `ranks` (rows) to every landmark."""
        return np.array([self._get_row(rank)[1] for rank in ranks])

    def _get_row(self, rank: int) -> FloatArray:
        if rank not in self._rows:
            origins = self.coordinates[rank : rank + 1]
            costs = self.travel_costs.compute_matrix(origins, self.coordinates)
            self._rows[rank] = np.concatenate([costs.minutes, costs.metres])
        return self._rows[rank]
