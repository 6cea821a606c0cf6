from pipeline.curation.destination_priority import ReviewSummary, sort_by_review_priority


def test_weak_names_outrank_size_and_the_slug_breaks_ties():
    summaries = [
        ReviewSummary(slug, slug, None, photographer_count, 1, weak_name_photographer_count, 0)
        for slug, photographer_count, weak_name_photographer_count in [
            ("d", 10, 3),
            ("c", 10, 3),
            ("b", 900, 3),
            ("a", 5, 4),
        ]
    ]
    assert [summary.slug for summary in sort_by_review_priority(summaries)] == list("abcd")
