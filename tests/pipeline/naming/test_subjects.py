import pytest

from tests.factories.captions import compute_names, make_photo_rows


@pytest.mark.parametrize(
    "title",
    [
        "Kudu",
        "Puffins",
        "Rock Hyrax",
        "Zèbre de Montagne",
        "Lilac-breasted Roller",
        "Ferrari",
        "SBB 460 at dawn",
        "Mcdo",
    ],
)
def test_subject_is_no_name(title):
    assert compute_names(make_photo_rows(8, title=title))[0].lower().endswith("near the centre")


@pytest.mark.parametrize("title", ["Eagle Rock", "Place du Lion", "Elephant Hills Lodge"])
def test_name_may_contain_a_subject(title):
    assert compute_names(make_photo_rows(8, title=title)) == [title]


def test_phrase_that_ends_in_a_subject_needs_many_photographers():
    assert compute_names(make_photo_rows(12, title="Capitoline Fox")) == ["Capitoline Fox"]
