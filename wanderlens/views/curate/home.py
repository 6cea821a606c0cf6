"""The curation start page: destinations by need of review, orphaned edits and recent edits."""

from flask import render_template, request

from pipeline.curation.config import LandmarkCheckConfig
from pipeline.curation.destination_priority import sort_by_review_priority
from pipeline.text.normalization import normalize_text
from wanderlens.services.orphaned_edits import find_orphaned_edits
from wanderlens.store import curation_queries, edits
from wanderlens.views.context import get_guide_connection
from wanderlens.views.curate.editing import build_log_rows
from wanderlens.views.query_parameters import parse_page_number
from wanderlens.views.sessions import get_people_connection

PAGE_SIZE = 20
MAX_RECENT_EDITS = 5
MAX_QUERY_LENGTH = 100


def show_overview() -> str:
    """Render the start page, with the destinations that match the `q` parameter."""
    guide_db, people_db = get_guide_connection(), get_people_connection()
    query = request.args.get("q", "")[:MAX_QUERY_LENGTH]
    page = parse_page_number()
    config = LandmarkCheckConfig()
    summaries = curation_queries.list_review_summaries(guide_db, normalize_text(query), config)
    destinations = sort_by_review_priority(summaries)[(page - 1) * PAGE_SIZE :]
    active_entries = edits.list_active_entries(people_db)
    hidden_ids = edits.read_hidden_landmark_ids(people_db)
    orphans = find_orphaned_edits(guide_db, active_entries, hidden_ids)
    orphaned_entries = [entry for entry in active_entries if entry.id in orphans]
    return render_template(
        "curate/index.html",
        query=query,
        destinations=destinations[:PAGE_SIZE],
        rank_cutoff=config.max_summarized_landmarks,
        page=page,
        has_next_page=len(destinations) > PAGE_SIZE,
        orphaned_rows=build_log_rows(orphaned_entries),
        recent_rows=build_log_rows(edits.list_log_entries(people_db, None, MAX_RECENT_EDITS)),
    )
