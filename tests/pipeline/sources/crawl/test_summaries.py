import pytest

from pipeline.sources.config import WikipediaCrawlConfig
from pipeline.sources.crawl.summaries import truncate_summary

CONFIG = WikipediaCrawlConfig(max_summary_sentences=1, max_summary_length=60)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("St. Bavo's is a cathedral. It is old.", "St. Bavo's is a cathedral."),
        ("J. S. Bach played here in c. 1720. He left.", "J. S. Bach played here in c. 1720."),
        ("Ein Bau des 13. Jahrhunderts.\nEr ist alt.", "Ein Bau des 13. Jahrhunderts."),
        ("天坛位于北京。建于明朝。", "天坛位于北京。"),
        ("word " * 20, "word " * 10 + "word…"),
        ("", ""),
    ],
)
def test_summary_ends_at_a_sentence_boundary_or_the_length_limit(text, expected):
    assert truncate_summary(text, CONFIG) == expected
