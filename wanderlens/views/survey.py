"""The participants' survey pages."""

import secrets
from itertools import islice
from random import Random

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from pipeline.survey.questions import (
    DEMOGRAPHIC_QUESTIONS,
    QUESTIONS_PER_PARTICIPANT,
    parse_demographics,
)
from wanderlens.services.survey import enroll_participant, generate_questions
from wanderlens.store.survey import participants, studies
from wanderlens.store.survey.participants import Questionnaire
from wanderlens.store.survey.studies import Study
from wanderlens.views.context import get_application_state, get_collection, get_guide_connection
from wanderlens.views.errors import abort_translated
from wanderlens.views.languages import get_language
from wanderlens.views.model_cache import cache_until_next_build
from wanderlens.views.rate_limits import RateLimit
from wanderlens.views.sessions import get_people_connection
from wanderlens.views.translations import mark_message

blueprint = Blueprint("survey", __name__, url_prefix="/survey")

STUDY_ID_SEGMENT = "<int(max=999999999):study_id>"
SESSION_TOKEN_KEY = "participant"
# A class may share one IP address, so only enrollment is limited per address.
ENROLLMENT_RATE_LIMIT = RateLimit(mark_message("people starting from your network"), 600)
ANSWER_RATE_LIMIT = RateLimit(mark_message("answers"), 60)


@blueprint.route("", methods=["GET", "POST"])
@blueprint.route(f"/{STUDY_ID_SEGMENT}", methods=["GET", "POST"])
def show_survey(study_id: int | None = None) -> ResponseReturnValue:
    """Ask for consent, or redirect an enrolled participant to their next question."""
    study = _find_default_study() if study_id is None else get_study_or_404(study_id)
    if study is None:
        return _render_unavailable_page(None)
    questionnaire = _find_questionnaire(study)
    if questionnaire and not questionnaire.next_number:
        return render_template("survey/thanks.html", study=study, questionnaire=questionnaire)
    if not study.is_open:
        return _render_unavailable_page(study)
    if questionnaire:
        return _redirect_to_question(study, questionnaire.next_number)
    if request.method == "POST" and request.form.get("consent"):
        return _start_questionnaire(study)
    return _render_consent_form(study)


@blueprint.route(f"/{STUDY_ID_SEGMENT}/<int:number>", methods=["GET", "POST"])
def answer_question(study_id: int, number: int) -> ResponseReturnValue:
    """Display question `number`, or save the submitted choice and redirect to the next."""
    study, is_post = get_study_or_404(study_id), request.method == "POST"
    questionnaire = _find_questionnaire(study)
    if not study.is_open:
        return _render_unavailable_page(study)
    if not questionnaire or number not in questionnaire.questions:
        if is_post:
            abort_translated(
                409,
                "That question is not part of your survey; open the survey’s link again.",
            )
        return redirect(url_for(".show_survey", study_id=study_id))
    choice = request.form.get("choice", "")
    if is_post and choice in questionnaire.questions[number].choices:
        ANSWER_RATE_LIMIT.record_request(session[SESSION_TOKEN_KEY])
        with get_collection().people.open_write_transaction() as db:
            participants.save_answer(db, questionnaire, number, choice, get_language())
        next_number = number + 1 if number + 1 in questionnaire.questions else None
        return _redirect_to_question(study, next_number)
    page = render_template(
        "survey/question.html",
        study=study,
        questionnaire=questionnaire,
        number=number,
        is_invalid=is_post,
    )
    return page, 400 if is_post else 200


@blueprint.post(f"/{STUDY_ID_SEGMENT}/hand-over")
def reset_session(study_id: int) -> ResponseReturnValue:
    """Clear the session, so that another participant can use the same device."""
    session.clear()
    return redirect(url_for(".show_survey", study_id=study_id), 303)


@blueprint.app_template_global()
def is_survey_available() -> bool:
    """Return whether `/survey` has questions for a new participant, so that pages link to it."""
    study = get_application_state().public_state.find_public_study()
    if study is None or not study.is_open:
        return False
    return _has_questions(study.systems, tuple(study.destination_slugs))


def get_study_or_404(study_id: int) -> Study:
    """Return the study with `study_id`, or abort with status 404."""
    study = studies.find_study(get_people_connection(), study_id)
    return study or abort_translated(404, "There is no such study.")


@cache_until_next_build
def _has_questions(systems: str, slugs: tuple[str, ...]) -> bool:
    """Return whether a study of `systems` on the destinations `slugs` has a question."""
    study = Study(0, "", systems, list(slugs), is_open=True)
    return any(generate_questions(get_guide_connection(), study))


def _find_default_study() -> Study | None:
    """Return the participant's own study, so that they never change study, or the public one."""
    db, token = get_people_connection(), session.get(SESSION_TOKEN_KEY, "")
    return studies.find_enrolled_study(db, token) or studies.find_public_study(db)


def _render_consent_form(study: Study) -> ResponseReturnValue:
    pool = generate_questions(get_guide_connection(), study)
    question_count = len(list(islice(pool, QUESTIONS_PER_PARTICIPANT)))
    if not question_count:
        return _render_unavailable_page(study)
    # Issue the token before submission, so that a double submission enrolls one participant.
    session.setdefault(SESSION_TOKEN_KEY, secrets.token_urlsafe())
    session.permanent = True
    is_invalid = request.method == "POST"
    page = render_template(
        "survey/consent.html",
        study=study,
        question_count=question_count,
        demographic_questions=DEMOGRAPHIC_QUESTIONS,
        is_invalid=is_invalid,
    )
    return page, 400 if is_invalid else 200


def _start_questionnaire(study: Study) -> ResponseReturnValue:
    ENROLLMENT_RATE_LIMIT.record_request(request.remote_addr)
    pool = list(generate_questions(get_guide_connection(), study))
    if not pool or SESSION_TOKEN_KEY not in session:
        return _render_consent_form(study)
    demographics = parse_demographics(request.form)
    with get_collection().people.open_write_transaction() as db:
        enroll_participant(db, study, session[SESSION_TOKEN_KEY], demographics, pool, Random())
    return _redirect_to_question(study, 1)


def _redirect_to_question(study: Study, number: int | None) -> ResponseReturnValue:
    endpoint = ".answer_question" if number else ".show_survey"
    return redirect(url_for(endpoint, study_id=study.id, number=number), 303)


def _render_unavailable_page(study: Study | None) -> ResponseReturnValue:
    status_code = 409 if request.method == "POST" else 200
    return render_template("survey/unavailable.html", study=study), status_code


def _find_questionnaire(study: Study) -> Questionnaire | None:
    token = session.get(SESSION_TOKEN_KEY, "")
    return participants.find_questionnaire(get_people_connection(), study, token)
