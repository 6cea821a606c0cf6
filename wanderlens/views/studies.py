"""The curators' pages for studies and their results."""

from dataclasses import replace

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from pipeline.core.errors import UserError
from pipeline.survey import results
from pipeline.survey.questions import DEMOGRAPHIC_QUESTIONS
from wanderlens.services import survey
from wanderlens.store import destination_queries
from wanderlens.store.survey import studies
from wanderlens.store.survey.answers import count_responses, list_answers
from wanderlens.store.survey.studies import Study
from wanderlens.views.context import get_collection, get_guide_connection
from wanderlens.views.downloads import send_attachment
from wanderlens.views.sessions import get_people_connection
from wanderlens.views.survey import STUDY_ID_SEGMENT, get_study_or_404

blueprint = Blueprint("studies", __name__, url_prefix="/curate/survey")

NEW_STUDY = Study(id=0, name="", systems="ABCDE", destination_slugs=[], is_open=True)


@blueprint.get("")
@blueprint.get(f"/{STUDY_ID_SEGMENT}")
def show_results(study_id: int | None = None) -> ResponseReturnValue:
    db = get_people_connection()
    all_studies = studies.list_studies(db)
    if study_id is not None:
        study = get_study_or_404(study_id)
    elif all_studies:
        study = studies.find_public_study(db) or all_studies[0]
    else:
        return redirect(url_for(".edit_study"))
    answers = list_answers(db, study.id)
    return render_template(
        "curate/survey_results.html",
        study=study,
        studies=all_studies,
        pool_size=len(list(survey.generate_questions(get_guide_connection(), study))),
        responses=count_responses(db, study.id),
        totals=results.summarize_group("Everyone", answers),
        preferences=results.compute_preference_shares(answers, study.systems),
        comparisons=results.compare_system_pairs(answers, study.systems),
        position_bias=results.measure_position_bias(answers),
        destination_groups=results.summarize_by_destination(answers),
        demographic_groups={
            question.label: results.summarize_by_demographic(answers, key)
            for key, question in DEMOGRAPHIC_QUESTIONS.items()
        },
    )


@blueprint.get(f"/{STUDY_ID_SEGMENT}/answers.csv")
def download_answers(study_id: int) -> Response:
    chunks = survey.export_answers(get_collection(), get_study_or_404(study_id).id)
    return send_attachment(chunks, f"survey-{study_id}.csv")


@blueprint.route("/new", methods=["GET", "POST"])
@blueprint.route(f"/{STUDY_ID_SEGMENT}/settings", methods=["GET", "POST"])
def edit_study(study_id: int | None = None) -> ResponseReturnValue:
    study = NEW_STUDY if study_id is None else get_study_or_404(study_id)
    if request.method != "POST":
        return _render_settings_form(study)
    name, systems = request.form.get("name", ""), request.form.get("systems", "")
    slugs = request.form.getlist("destinations")
    try:
        slugs += survey.parse_destination_names(
            get_guide_connection(), request.form.get("others", "")
        )
        slugs = list(dict.fromkeys(slugs))
        with get_collection().people.open_write_transaction() as db:
            saved_id = studies.save_study(db, study_id, name, systems, slugs)
            survey.validate_study_destinations(get_guide_connection(), slugs, systems)
    except UserError as error:
        submitted_study = replace(study, name=name, systems=systems, destination_slugs=slugs)
        return _render_settings_form(submitted_study, error), 400
    return redirect(url_for(".show_results", study_id=saved_id), 303)


@blueprint.post(f"/{STUDY_ID_SEGMENT}/<any(open, close):action>")
def set_study_status(study_id: int, action: str) -> ResponseReturnValue:
    with get_collection().people.open_write_transaction() as db:
        studies.set_study_open(db, get_study_or_404(study_id).id, action == "open")
    return redirect(url_for(".show_results", study_id=study_id), 303)


@blueprint.post(f"/{STUDY_ID_SEGMENT}/publish")
def publish_study(study_id: int) -> ResponseReturnValue:
    with get_collection().people.open_write_transaction() as db:
        studies.set_public_study(db, get_study_or_404(study_id).id)
    return redirect(url_for(".show_results", study_id=study_id), 303)


@blueprint.post(f"/{STUDY_ID_SEGMENT}/delete")
def delete_study(study_id: int) -> ResponseReturnValue:
    """Delete `study_id` unless it has answers. Idempotent, because of double clicks."""
    with get_collection().people.open_write_transaction() as db:
        studies.delete_study(db, study_id)
    return redirect(url_for(".show_results"), 303)


def _render_settings_form(study: Study, error: UserError | None = None) -> str:
    destinations = destination_queries.list_largest_destinations(
        get_guide_connection(), survey.MAX_STUDY_DESTINATIONS
    )
    listed_slugs = {destination.slug for destination in destinations}
    return render_template(
        "curate/survey_settings.html",
        study=study,
        error=error,
        system_set_labels=studies.SYSTEM_SET_LABELS,
        max_name_length=studies.MAX_NAME_LENGTH,
        default_pool_size=survey.DEFAULT_POOL_SIZE,
        destinations=destinations,
        unlisted_slugs=[slug for slug in study.destination_slugs if slug not in listed_slugs],
    )
