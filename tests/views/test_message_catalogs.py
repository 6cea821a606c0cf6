"""The catalogs are complete, and the templates have no text outside a message."""

import re

import pytest
from bs4 import BeautifulSoup
from jinja2 import Environment, nodes

from wanderlens.views import message_extraction
from wanderlens.views.translations import is_model_written, list_languages, load_catalog

PLACEHOLDER_PATTERN = re.compile(r"%\(\w+\)s|%|\{\w*\}|<[^>]*>|[<>\"]")
"""Placeholders, markup, and the characters that would break either."""
TEXT_ATTRIBUTES = ("alt", "aria-label", "placeholder", "title")
PROPER_NAMES = {"CC BY-SA 4.0"}
TEMPLATE_PATHS = sorted(
    path
    for pattern in message_extraction.SOURCE_PATTERNS["jinja2"]
    for path in message_extraction.SOURCE_ROOT.glob(pattern)
)


@pytest.fixture(scope="module")
def source_keys():
    return list_keys(message_extraction.extract_messages())


def list_keys(catalog):
    return {(message.context, message.id) for message in catalog if message.id}


def list_forms(text):
    return [text] if isinstance(text, str) else list(text)


def find_unmarked_texts(source):
    """Return the words that the template `source` outputs without translating them."""
    tree = Environment(extensions=["jinja2.ext.i18n"]).parse(source)
    page = BeautifulSoup(
        " ".join(node.data for node in tree.find_all(nodes.TemplateData)), "html.parser"
    )
    attributes = [tag.get(name, "") for tag in page.find_all() for name in TEXT_ATTRIBUTES]
    texts = {text.strip() for text in [*page.find_all(string=True), *attributes]}
    return {text for text in texts if re.search(r"[^\W\d]{2}", text)} - {"html", *PROPER_NAMES}


@pytest.mark.parametrize("language", list_languages()[1:])
def test_catalog_translates_exactly_the_source_messages(language, source_keys):
    catalog = load_catalog(language)
    assert list_keys(catalog) == source_keys, "Run `make translations`."
    untranslated = [
        message.id
        for message in catalog
        if message.id and (message.fuzzy or not all(list_forms(message.string)))
    ]
    assert untranslated == []


@pytest.mark.parametrize("language", list_languages()[1:])
def test_translations_keep_placeholders_and_markup(language):
    for message in filter(lambda message: message.id, load_catalog(language)):
        expected = set(PLACEHOLDER_PATTERN.findall(list_forms(message.id)[-1]))
        for form in filter(None, list_forms(message.string)):
            assert set(PLACEHOLDER_PATTERN.findall(form)) == expected, message.id


def test_bundled_catalogs_are_marked_as_model_written():
    assert all(map(is_model_written, ["de", "es", "fr"]))
    assert not is_model_written("en")


def test_templates_have_no_unmarked_text():
    assert find_unmarked_texts('<p title="Tip">Go {{ _("Stop") }}</p>') == {"Tip", "Go"}
    texts_by_name = {
        path.name: texts
        for path in TEMPLATE_PATHS
        if (texts := find_unmarked_texts(path.read_text(encoding="utf-8")))
    }
    assert texts_by_name == {}
