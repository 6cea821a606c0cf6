import pytest

from pipeline.core.overrides import LandmarkOverrides, TagOverrides
from pipeline.curation.edits import Edit, EditAction, compile_overrides


def make_merge_edit(tag, target):
    return Edit(EditAction.MERGE_TAGS, subject=tag, value=target)


def make_landmark_edit(action, tag):
    return Edit(action, "lyon", 1, tag)


def test_later_of_two_conflicting_edits_wins():
    hide = Edit(EditAction.HIDE_TAG, subject="x")
    restore = Edit(EditAction.RESTORE_TAG, subject="x")
    assert compile_overrides([hide, restore]).tags == TagOverrides(restored={"x"})
    assert compile_overrides([restore, hide]).tags == TagOverrides(hidden={"x"})


@pytest.mark.parametrize(
    ("merges", "expected_synonyms"),
    [
        ([("a", "b"), ("b", "c")], {"a": "c", "b": "c"}),
        ([("b", "c"), ("a", "b")], {"a": "c", "b": "c"}),
        ([("a", "b"), ("b", "a")], {"b": "a"}),
    ],
)
def test_synonyms_are_flat_and_acyclic(merges, expected_synonyms):
    edits = [make_merge_edit(tag, target) for tag, target in merges]
    assert compile_overrides(edits).tags.synonyms == expected_synonyms


def test_pinning_and_hiding_a_tag_cancel_each_other():
    pin = make_landmark_edit(EditAction.PIN_TAG, "x")
    hide = make_landmark_edit(EditAction.HIDE_TAG, "x")
    hide_globally = Edit(EditAction.HIDE_TAG, subject="x")
    assert compile_overrides([hide, pin]).landmarks[1] == LandmarkOverrides(pinned_tags=("x",))
    assert compile_overrides([pin, hide]).landmarks[1] == LandmarkOverrides(hidden_tags={"x"})
    assert compile_overrides([pin, hide_globally]).landmarks[1] == LandmarkOverrides()


def test_pinned_tag_is_replaced_by_its_merge_target():
    pins = [make_landmark_edit(EditAction.PIN_TAG, tag) for tag in "abc"]
    overrides = compile_overrides([*pins, make_merge_edit("a", "c")])
    assert overrides.landmarks[1].pinned_tags == ("c", "b")
