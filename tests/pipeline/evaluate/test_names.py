import polars as pl
import pytest

from pipeline.core.errors import UserError
from pipeline.evaluate.names import evaluate_names, identifies_monument


@pytest.mark.parametrize(
    ("name", "monument", "expected"),
    [
        ("Tour Eiffel", "Eiffel Tower", True),
        ("Atomium", "Atomium in Brussels", True),
        ("Palazzo Vecchio, Piazza della Signoria", "Piazza della Signoria", True),
        ("Place Vendôme", "Colonne Vendome", False),
        ("Reims Cathedral", "Amiens Cathedral", False),
        ("Cathedral", "Amiens Cathedral", False),
    ],
)
def test_name_match_rule(name, monument, expected):
    assert identifies_monument(name, monument) is expected


def test_monument_is_scored_by_the_landmark_with_most_of_its_photographers(tmp_path):
    photos = {"Big Ben": "aaabc", "Tower Bridge": "d", "Marble Arch": "e"}
    for monument, photographers in photos.items():
        rows = "".join(
            f'<photo id="{user}{n}" username="{user}"/>' for n, user in enumerate(photographers)
        )
        (tmp_path / f"{monument}.xml").write_text(f'<photos monument="{monument}">{rows}</photos>')
    names_by_id = {
        "a0": "Pub",
        "a1": "Pub",
        "a2": "Pub",
        "b3": "Big Ben",
        "c4": "Big Ben",
        "d0": "Pub",
    }
    names = pl.DataFrame(
        {"key": [f"flickr:{id}" for id in names_by_id], "name": list(names_by_id.values())}
    )
    scores = evaluate_names(
        tmp_path, names.with_columns(local_name=pl.lit(None, pl.String), is_named=True)
    )
    assert scores.monuments["monument", "identified"].rows() == [
        ("Big Ben", True),
        ("Tower Bridge", False),
    ]
    assert (scores.compute_accuracy(), scores.monument_count) == (0.5, 3)


def test_positional_name_never_identifies_a_monument(tmp_path):
    xml = '<photos monument="Big Ben"><photo id="1" username="a"/></photos>'
    (tmp_path / "big_ben.xml").write_text(xml)
    name = {"key": "flickr:1", "name": "View of Big Ben", "local_name": "", "is_named": False}
    assert evaluate_names(tmp_path, pl.DataFrame([name])).compute_accuracy() == 0


def test_directory_without_ground_truth_is_rejected(tmp_path):
    with pytest.raises(UserError, match="no photos of named monuments"):
        evaluate_names(tmp_path, pl.DataFrame())
