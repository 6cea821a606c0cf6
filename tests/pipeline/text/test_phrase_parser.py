import pytest

from pipeline.text.phrase_parser import capitalize_name, parse_phrase


@pytest.mark.parametrize(
    ("text", "place_type", "proper_words"),
    [
        ("Basilique de Fourvière", "basilica", {"fourviere"}),
        ("Tower Bridge", "bridge", set()),
        ("Frauenkirche", "church", {"frauenkirche"}),
        ("Brandenburg Gate", "gate", {"brandenburg"}),
        ("Hôtel de Ville", "town hall", set()),
    ],
)
def test_name_parses_into_place_type_and_proper_words(text, place_type, proper_words):
    assert (parse_phrase(text).place_type.name, parse_phrase(text).proper_words) == (
        place_type,
        proper_words,
    )


def test_sentence_is_distinguished_from_a_dedication():
    assert parse_phrase("Sunset at the pond").is_sentence
    assert not parse_phrase("Monument to the Discoveries").is_sentence


def test_signature_is_invariant_to_translation_and_abbreviation():
    assert parse_phrase("Église St-Paul").signature == parse_phrase("Saint Paul Church").signature


@pytest.mark.parametrize("name", ["Place de la Bourse", "Arch of Titus", "Juliet's House"])
def test_capitalization_skips_stop_words(name):
    assert capitalize_name(name.lower()) == capitalize_name(name.upper()) == name
