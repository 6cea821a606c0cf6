"""Data field clustering as a scikit-learn estimator. The algorithm is in `pipeline.datafield`."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from pipeline.core.arrays import FloatArray, IntArray
from pipeline.datafield.basins import NOISE, Basins, build_merge_tree
from pipeline.datafield.entropy import DEFAULT_SIGMA_BOUNDS_M, compute_entropy_curve
from pipeline.datafield.potential import PotentialField, build_field_for_queries, compute_potentials

MAX_COORDINATE_SIGMAS = 1e12
"""Farther from the origin than this many σ, float64 no longer resolves the grid."""


class DataFieldClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster points (x, y), in metres, by the maxima of their Gaussian potential.

    Each point is assigned to a maximum by steepest ascent, and the basins merge at their saddles
    into a hierarchy. Time and memory are linear in the point count and in the occupied area.
    See Chen et al., "Recommending interesting landmarks in photo sharing sites", 2014, §4.1.

    Parameters
    ----------
    sigma : float or None
        The influence factor σ in metres. None selects it by minimum entropy (Eq. 5).
    sigma_bounds : (float, float)
        The search range for σ. Rounded coordinates raise the lower bound to the rounding step.
    xi : float
        The noise threshold ξ, in points (or weight): a maximum no higher than that of ξ
        coincident points is noise. The default discards isolated points.

    Attributes
    ----------
    labels_ : (n_samples,) array
        Each point's cluster, numbered by descending potential; -1 for noise.
    cluster_centers_ : (n_clusters, 2) array
        The maxima.
    cluster_potentials_ : (n_clusters,) array
        The potential (Eq. 4) at each maximum.
    parents_, merge_potentials_ : (n_clusters,) arrays
        The hierarchy: the higher cluster that each one merges into, and the potential at that
        saddle. A cluster with no saddle above ξ is its own parent, at 0. `labels_at` cuts it.
    sigma_ : float
        The σ that was used.

    Examples
    --------
    >>> points = [[0, 0], [10, 0], [500, 0], [510, 0], [505, 5], [9000, 9000]]
    >>> DataFieldClustering(sigma=40).fit_predict(points)
    array([ 1,  1,  0,  0,  0, -1])
    """

    def __init__(
        self,
        sigma: float | None = None,
        *,
        sigma_bounds: tuple[float, float] = DEFAULT_SIGMA_BOUNDS_M,
        xi: float = 1.25,
    ) -> None:
        self.sigma = sigma
        self.sigma_bounds = sigma_bounds
        self.xi = xi

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:  # noqa: N803
        """Cluster `X`, with `sample_weight` as the masses of Eq. 3. `y` is ignored."""
        self._check_parameters()
        points = self._check_features(validate_data(self, X, dtype=np.float64, copy=True))
        masses = _check_sample_weight(sample_weight, points, ensure_non_negative=True, copy=True)
        max_coordinate = MAX_COORDINATE_SIGMAS * (self.sigma or self.sigma_bounds[0])
        if max(points.max(), -points.min()) > max_coordinate:
            raise ValueError(f"X has values beyond ±{max_coordinate:g}; coordinates are in metres.")
        self.sigma_ = float(
            self.sigma or compute_entropy_curve(points[masses > 0], self.sigma_bounds).best_sigma
        )

        # Normalize the masses to mean 1, so that weights of any scale fit in float32.
        mean_mass = masses.mean()
        masses /= mean_mass
        self._points, self._masses, self._noise_threshold = points, masses, self.xi / mean_mass
        field = PotentialField(points, masses, self.sigma_)
        basins = Basins(field, self._noise_threshold)
        self._merge_tree = build_merge_tree(basins)
        self.labels_ = basins.label_nodes(field.nearest_nodes)
        self.cluster_centers_ = basins.peaks
        self.cluster_potentials_ = basins.peak_potentials / len(points)
        self.parents_ = self._merge_tree.parents
        self.merge_potentials_ = self._merge_tree.levels / len(points)
        return self

    def predict(self, X: ArrayLike) -> IntArray:  # noqa: N803
        """Return the cluster of each point of `X`; -1 for noise and beyond 3σ from fitted points.

        This costs about as much as `fit`, because the grid is rebuilt to cover `X`.
        """
        queries = self._validate_queries(X)
        field = build_field_for_queries(queries, self._points, self._masses, self.sigma_)
        basins = Basins(field, self._noise_threshold)
        query_basins, point_basins = np.split(
            basins.label_nodes(field.nearest_nodes), [len(queries)]
        )
        is_clustered = point_basins != NOISE
        label_by_basin = np.full(len(basins.peaks) + 1, NOISE)
        label_by_basin[point_basins[is_clustered]] = self.labels_[is_clustered]
        return np.asarray(label_by_basin[query_basins])

    def potential(self, X: ArrayLike) -> FloatArray:  # noqa: N803
        """Evaluate the potential (Eq. 4) at each point of `X`."""
        queries = self._validate_queries(X)
        potentials = compute_potentials(queries, self._points, self._masses, self.sigma_)
        return potentials / len(self._points)

    def labels_at(self, potential: float) -> IntArray:
        """Return `labels_` after merging the clusters at every saddle above `potential`.

        A merged cluster has the label of its highest maximum.
        """
        check_is_fitted(self)
        roots = self._merge_tree.cut_at_level(potential * len(self._points))
        return np.asarray(np.append(roots, NOISE)[self.labels_])

    def _validate_queries(self, points: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        limit = 2 * MAX_COORDINATE_SIGMAS * self.sigma_
        queries = self._check_features(validate_data(self, points, dtype=np.float64, reset=False))
        return np.clip(queries, -limit, limit)

    def _check_features(self, points: FloatArray) -> FloatArray:
        if points.shape[1] != 2:
            raise ValueError(f"X must have 2 features, x and y, got {points.shape[1]}.")
        return points

    def _check_parameters(self) -> None:
        min_sigma, max_sigma = self.sigma_bounds
        check_scalar(min_sigma, "sigma_bounds[0]", Real, min_val=0, include_boundaries="neither")
        check_scalar(max_sigma, "sigma_bounds[1]", Real, min_val=min_sigma)
        check_scalar(self.xi, "xi", Real, min_val=0)
        if self.sigma is not None and not 0 < self.sigma < np.inf:
            raise ValueError(f"sigma must be a positive number of metres, got {self.sigma}.")
