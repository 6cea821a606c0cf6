"""The named configurations of a build. docs/papers.md explains each value of the paper preset."""

from pipeline.config import BuildConfig
from pipeline.datafield.config import RandomSigmaSearchConfig
from pipeline.landmarks.config import ClusteringConfig, LandmarkConfig
from pipeline.recommend.config import PatternConfig, RecommendConfig, UserKnnConfig
from pipeline.sights.config import SightConfig
from pipeline.similarity.config import ProfileConfig, SimilarityConfig
from pipeline.tags.config import TagConfig

PAPER_CONFIG = BuildConfig(
    landmarks=LandmarkConfig(
        random_sigma_search=RandomSigmaSearchConfig(),
        clustering=ClusteringConfig(
            use_equal_masses=True,
            correct_geotags=False,
            use_terms=False,
            noise_potential=0,
            max_saddle_merge_sigmas=0,
            min_potential_ratio=0,
        ),
    ),
    tags=TagConfig(
        idf_smoothing=0, support_factor=0, merge_name_variants=False, count_edges_by_photos=True
    ),
    sights=SightConfig(fold_spots=False, prune_topics=False, visit_length_exponent=0),
    similarity=SimilarityConfig(profile=ProfileConfig(blacklist_substrings=True)),
    recommend=RecommendConfig(
        user_knn=UserKnnConfig(patterns=PatternConfig(allow_gaps=True), scale_similarities=False)
    ),
)
"""Chen et al. (2014) and Eynard et al. (2012) as printed. The privacy thresholds still apply."""

PRESETS = {"default": BuildConfig(), "paper": PAPER_CONFIG}
