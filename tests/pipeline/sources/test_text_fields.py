import pytest

from tests.helpers.importing import clean_columns


def parse_tag_cells(*cells, source="file"):
    return clean_columns(source, tags=list(cells)).photos["tags"].to_list()


@pytest.mark.parametrize(
    "cell",
    [
        "Hyde Park,Été",
        "hyde park; été;",
        "hyde  park | été",
        "hyde park、été",
        '"hyde park" été',
        "['hyde park', 'été']",
        "['hyde park' 'été']",
        "[u'hyde park', u'\\xe9t\\xe9']",
        '["hyde park", "\\u00e9t\\u00e9"]',
        '{"hyde park",été}',
        'c("hyde park", "été")',
        "hyde+park,%C3%A9t%C3%A9",
        "geo:lat=45.1,hyde park,uploaded:by=instagram,été",
        ["Hyde Park", "été"],
    ],
)
def test_tag_formats_preserve_spaces_inside_tags(cell):
    assert parse_tag_cells(cell) == ["hyde park,été"]


def test_spaces_separate_tags_only_without_other_separators():
    assert parse_tag_cells("big ben", "#london #uk") == ["big,ben", "london,uk"]
    assert parse_tag_cells("big ben", "london,uk") == ["big ben", "london,uk"]
    assert parse_tag_cells("['big ben']", "[]") == ["big ben", ""]
    assert parse_tag_cells("Big Ben", source="commons") == ["big ben"]


def test_plus_is_decoded_only_if_all_text_is_form_encoded():
    assert clean_columns(title=["a+b%21"]).photos["title"][0] == "a b!"
    assert clean_columns(title=["a+b", "me and you"]).photos["title"][0] == "a+b"


def test_title_changes_only_in_whitespace():
    title = "{{ 7*7 }}</script><img src=x> &amp; 👨‍👩‍👧"
    assert clean_columns(title=[title, " a\r\n\tb\0"]).photos["title"].to_list() == [title, "a b"]


def test_escaped_description_is_reduced_to_first_line():
    escaped = r'"\r\nThe <a href=\"x\">quay</a> &amp; \"Gros\" caf\u00e9\nLens: 35 mm"'
    titles = clean_columns(title=[escaped, '"Quoted" <b>', r"C:\new"]).photos["title"].to_list()
    assert titles == ['The quay & "Gros" café', '"Quoted" <b>', r"C:\new"]


def test_invalid_form_escape_gives_no_replacement_character():
    assert clean_columns(title=["caf%E9+%C3%A9"]).photos["title"][0] == "caf%E9 é"
