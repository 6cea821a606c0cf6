"""Extraction of the messages to translate. `make translations` adds new ones to each catalog."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, extract, pofile

from pipeline.naming.models import COMPASS_POINTS, list_position_templates
from pipeline.survey.questions import DEMOGRAPHIC_QUESTIONS
from pipeline.text.concepts import load_concepts_by_key
from pipeline.text.place_types import PLACE_TYPES_BY_NAME
from pipeline.text.themes import THEME_LABELS, THEME_NOUNS
from wanderlens.views.template_filters import build_count_messages, shorten_theme_label
from wanderlens.views.translations import (
    CATALOG_DIRECTORY,
    SCRIPT_CONTEXT,
    TERM_CONTEXT,
    list_languages,
)

SOURCE_ROOT = Path(__file__).parents[2]
SOURCE_PATTERNS = {
    "jinja2": ("templates/*.html", "templates/parts/*.html", "templates/survey/*.html"),
    "python": ("wanderlens/views/*.py", "pipeline/itinerary/**/*.py"),
    "javascript": ("static/js/**/*.js",),
}
"""The files of each Babel extractor. The workbench is not translated."""
KEYWORDS = {
    **extract.DEFAULT_KEYWORDS,
    **dict.fromkeys(("mark_message", "VisitorError", "translate")),
    "abort_translated": (2,),
}
EXTRACTOR_OPTIONS = {"trimmed": "true", "silent": "false", "parse_template_string": "true"}
COUNTED_NOUN_PATTERN = re.compile(r"""format_count\((?:[^()"']*,\s*)?["']([\w ]+)["']\s*\)""")


def extract_messages() -> Catalog:
    """Return a catalog, without translations, of all messages of the tourist and survey pages."""
    catalog = Catalog()
    for method, patterns in SOURCE_PATTERNS.items():
        for path in sorted(path for pattern in patterns for path in SOURCE_ROOT.glob(pattern)):
            entries = extract.extract_from_file(method, path, KEYWORDS, options=EXTRACTOR_OPTIONS)
            for _, message, _, context in entries:
                catalog.add(message, context=SCRIPT_CONTEXT if method == "javascript" else context)
            for noun in COUNTED_NOUN_PATTERN.findall(path.read_text(encoding="utf-8")):
                catalog.add(build_count_messages(noun))
    for context, texts in _generate_vocabularies():
        for text in texts:
            catalog.add(text, context=context)
    return catalog


def update_catalog(language: str, template: Catalog) -> None:
    """Create or update the catalog of `language`, so that it has the messages of `template`."""
    path = CATALOG_DIRECTORY / f"{language}.po"
    catalog = Catalog(language.replace("-", "_"), project="Wanderlens", fuzzy=False)
    if path.exists():
        with path.open("rb") as source:
            catalog = pofile.read_po(source, abort_invalid=True)
    catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as target:
        pofile.write_po(target, catalog, width=0, ignore_obsolete=True)


def _generate_vocabularies() -> Iterator[tuple[str, list[str]]]:
    """Yield each context whose texts come from the pipeline's data, with those texts."""
    yield "theme", list(THEME_LABELS.values())
    yield "in a sentence", [label.lower() for label in THEME_LABELS.values()]
    yield "in a series", [shorten_theme_label(key) for key in THEME_LABELS]
    yield "position", list_position_templates()
    yield "side", list(COMPASS_POINTS)
    yield "direction", list(COMPASS_POINTS)
    for question in DEMOGRAPHIC_QUESTIONS.values():
        yield "demographics", [question.label, *question.choices]
    nouns = map(str.lower, THEME_NOUNS.values())
    yield TERM_CONTEXT, sorted({*PLACE_TYPES_BY_NAME, *load_concepts_by_key().values(), *nouns})


if __name__ == "__main__":
    messages = extract_messages()
    for catalog_language in sys.argv[1:] or list_languages()[1:]:
        update_catalog(catalog_language, messages)
