"""Error responses: JSON under /api/, and an HTML page elsewhere."""

from typing import NoReturn

from flask import Flask, abort, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import BadRequest, HTTPException, NotFound, ServiceUnavailable

from pipeline.core.errors import UserError, VisitorError
from wanderlens.store.database import BusyError, StorageError
from wanderlens.views.languages import get_language
from wanderlens.views.translations import SOURCE_LANGUAGE, mark_message

BUSY_MESSAGE = mark_message("The site is busy and nothing was saved; go back and try again.")
STORAGE_MESSAGE = mark_message(
    "The site's disk is full or failing, so nothing was saved; try again later."
)
CSRF_MESSAGE = mark_message(
    "That form has expired or cookies are blocked; go back, reload and try again."
)


def init_app(app: Flask) -> None:
    """Register the error handlers on `app`."""
    app.register_error_handler(HTTPException, _render_error)
    app.register_error_handler(
        UserError, lambda error: _render_error(BadRequest(translate_error(error)))
    )
    app.register_error_handler(
        BusyError, lambda _: _render_error(ServiceUnavailable(gettext(BUSY_MESSAGE)))
    )
    app.register_error_handler(StorageError, _render_storage_error)


def abort_translated(status: int, template: str, **values: object) -> NoReturn:
    """Abort with `status` and the translation of `template`, filled with `values`."""
    abort(status, gettext(template, **values))


def translate_error(error: UserError) -> str:
    """Return the message of `error`, in the request's language if it is a `VisitorError`."""
    if isinstance(error, VisitorError):
        return gettext(error.template, **error.values)
    return str(error)


def _render_storage_error(error: StorageError) -> ResponseReturnValue:
    current_app.logger.error("%s", error)  # The message has a path, which visitors must not see.
    return _render_error(ServiceUnavailable(gettext(STORAGE_MESSAGE)))


def _render_error(error: HTTPException) -> ResponseReturnValue:
    is_api_request = request.path.startswith("/api/")
    message = error.description
    if message == NotFound.description:
        message = (
            "No route matches this URL."
            if is_api_request
            else gettext("There is no page at this address.")
        )
    elif isinstance(error, CSRFError):
        message = gettext(CSRF_MESSAGE)
    elif message == type(error).description and get_language() != SOURCE_LANGUAGE:
        # Werkzeug's default descriptions exist only in English.
        message = gettext("The site could not answer that request; go back and try again.")
    status = error.code or 500
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    if is_api_request:
        return jsonify(error=message), status, headers
    return render_template("error.html", error=error, message=message), status, headers
