"""The Jinja environment: options, filters and globals."""

from typing import Any

from flask import Flask, request, url_for
from jinja2 import StrictUndefined

from pipeline.text.themes import THEME_LABELS
from wanderlens.views.context import get_collection, needs_osm_credit
from wanderlens.views.opening_hours_text import OPEN_AIR_PLACE_TYPES
from wanderlens.views.template_filters import FILTERS, HOUR_LABELS, list_month_names
from wanderlens.views.translations import is_model_written


def init_app(app: Flask) -> None:
    """Configure the Jinja environment of `app`. An undefined variable is an error."""
    environment = app.jinja_env
    environment.undefined = StrictUndefined
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters.update({function.__name__: function for function in FILTERS})
    environment.globals.update(
        THEMES=THEME_LABELS,
        list_month_names=list_month_names,
        HOUR_LABELS=HOUR_LABELS,
        OPEN_AIR_PLACE_TYPES=OPEN_AIR_PLACE_TYPES,
        is_simulated=lambda: get_collection().simulated,
        needs_osm_credit=needs_osm_credit,
        is_model_written=is_model_written,
        build_page_url=build_page_url,
    )


def build_page_url(**overrides: Any) -> str:
    """Return the current URL with the parameters in `overrides` replaced; None removes one."""
    # Query parameters must not reach the options of url_for: `endpoint` and names with "_".
    parameters: dict[str, Any] = {
        name: values
        for name, values in request.args.lists()
        if name.isalpha() and name != "endpoint"
    }
    return url_for(request.endpoint or "", **parameters | (request.view_args or {}) | overrides)
