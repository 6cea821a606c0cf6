"""The message catalogs: one uncompiled `translations/LANGUAGE.po` file per language."""

import io
from functools import cache
from pathlib import Path

from babel.messages import Catalog, mofile, pofile
from babel.support import NullTranslations, Translations

CATALOG_DIRECTORY = Path(__file__).parents[1] / "translations"
SOURCE_LANGUAGE = "en"
SCRIPT_CONTEXT = "script"
"""The `msgctxt` of the messages that static/js/translations.js looks up."""
TERM_CONTEXT = "term"
"""The `msgctxt` of concepts and place types."""


@cache
def list_languages() -> tuple[str, ...]:
    """Return the source language, followed by the language tag of each catalog."""
    return SOURCE_LANGUAGE, *sorted(path.stem for path in CATALOG_DIRECTORY.glob("*.po"))


@cache
def load_catalog(language: str) -> Catalog:
    """Parse the catalog of `language`. That of the source language is empty."""
    if language == SOURCE_LANGUAGE:
        return Catalog()
    with (CATALOG_DIRECTORY / f"{language}.po").open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


@cache
def load_script_messages(language: str) -> dict[str, str]:
    """Return the translations into `language` that scripts use, by source text."""
    return {
        str(message.id): str(message.string)
        for message in load_catalog(language)
        if message.context == SCRIPT_CONTEXT and message.string and not message.fuzzy
    }


@cache
def compile_catalog(language: str) -> NullTranslations:
    """Compile the catalog of `language` in memory."""
    if language == SOURCE_LANGUAGE:
        return NullTranslations()
    buffer = io.BytesIO()
    mofile.write_mo(buffer, load_catalog(language))
    buffer.seek(0)
    return Translations(buffer)


def is_model_written(language: str) -> bool:
    """Return whether the `Last-Translator` header of the catalog of `language` names a model."""
    return bool(load_catalog(language).last_translator == "model-written")


def mark_message(message: str) -> str:
    """Return `message` unchanged, marking a constant for extraction. `gettext` translates it."""
    return message
