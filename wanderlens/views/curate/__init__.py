"""The curation pages under `/curate`."""

from flask import Blueprint

from wanderlens.views.curate import (
    editing,
    field,
    home,
    landmarks,
    photographer,
    review_queue,
    tags,
)

blueprint = Blueprint("curate", __name__, url_prefix="/curate")
blueprint.add_url_rule("", "index", home.show_overview)
blueprint.add_app_template_global(editing.get_publication_status)
for module in (editing, review_queue, landmarks, tags, field, photographer):
    blueprint.register_blueprint(module.blueprint)
