from pipeline.naming.assignment import NameCandidate, Referent, assign_names
from pipeline.naming.models import CatalogRecord, LandmarkName, NameSource
from pipeline.text.phrase_parser import parse_phrase


def make_candidate(rank, text, source=NameSource.CATALOG, **options):
    name = LandmarkName(text, source, support=1.0, proper_name=text)
    referent = Referent(rank, text, is_area=False, theme=None)
    return NameCandidate(rank, name, referent, (parse_phrase(text),), **options)


def assign_texts(*candidates):
    registry = assign_names([lambda _: candidates])
    return {rank: name.text for rank, name in registry.names.items()}


def test_first_candidate_wins_unless_a_later_one_sets_replaces_name():
    first = make_candidate(0, "Pont Anne")
    assert assign_texts(first, make_candidate(0, "Pont Neuf")) == {0: "Pont Anne"}
    replacement = make_candidate(0, "Pont Neuf", replaces_name=True)
    assert assign_texts(first, replacement) == {0: "Pont Neuf"}


def test_candidate_with_the_text_or_meaning_of_another_landmark_is_rejected():
    texts = ["PONT-ANNE", "Anne Bridge", "Pont Neuf"]
    candidates = [make_candidate(1, text) for text in texts]
    assert assign_texts(make_candidate(0, "Pont Anne"), *candidates) == {
        0: "Pont Anne",
        1: "Pont Neuf",
    }


def test_curator_names_may_repeat_and_are_never_replaced():
    curated = [make_candidate(rank, "Le Nid", NameSource.CURATOR) for rank in (0, 1)]
    replacement = make_candidate(0, "Pont Neuf", replaces_name=True)
    assert assign_texts(*curated, replacement) == {0: "Le Nid", 1: "Le Nid"}


def test_record_is_linked_even_if_its_name_is_rejected():
    record = CatalogRecord("/wiki/1", "A bridge.")
    candidates = [make_candidate(0, "Pont Anne"), make_candidate(0, "Pont Neuf", record=record)]
    registry = assign_names([lambda _: candidates])
    assert (registry.names[0].text, registry.records) == ("Pont Anne", {0: record})
