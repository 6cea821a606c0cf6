"""Items of the review queue: probable errors in one destination's guide."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from pipeline.curation.edits import Edit, EditAction


class ReviewCategory(StrEnum):
    """The values appear in URLs and in the stored keys of dismissed items."""

    NAME = "name"
    TAG = "tag"
    PHOTOGRAPHER = "person"


@dataclass(frozen=True)
class ReviewItem:
    """One probable error, with the data that the forms to resolve it need."""

    category: ReviewCategory
    subject: str
    """A tag key for `ReviewCategory.TAG`, otherwise a landmark id."""
    label: str
    reason: str
    priority: float
    """Grows with the photographers affected and with the estimated probability of an error."""
    suggestions: Sequence[str] = ()
    """Alternative names for a landmark, or the label of the merge target for a tag."""
    duplicate_of_id: int | None = None
    """The id of the landmark that this one may be part of."""

    @property
    def key(self) -> str:
        """The identifier that an `EditAction.DISMISS` edit stores as its subject."""
        return _format_item_key(self.category, self.subject)


def select_unresolved_items(items: Iterable[ReviewItem], edits: Iterable[Edit]) -> list[ReviewItem]:
    """Return the `items` that none of `edits`, built or pending, resolves, by falling priority."""
    resolved_keys = {key for edit in edits for key in _list_resolved_keys(edit)}
    unresolved = [item for item in items if item.key not in resolved_keys]
    return sorted(unresolved, key=lambda item: -item.priority)


def _list_resolved_keys(edit: Edit) -> list[str]:
    name_key = _format_item_key(ReviewCategory.NAME, edit.landmark)
    match edit.action:
        case EditAction.DISMISS:
            return [edit.subject]
        case EditAction.RENAME_LANDMARK | EditAction.LINK_PLACE:
            return [name_key]
        case EditAction.HIDE_LANDMARK | EditAction.MERGE_LANDMARKS:
            return [name_key, _format_item_key(ReviewCategory.PHOTOGRAPHER, edit.landmark)]
        case EditAction.HIDE_TAG | EditAction.RESTORE_TAG | EditAction.MERGE_TAGS:
            if edit.landmark is None:
                return [_format_item_key(ReviewCategory.TAG, edit.subject)]
    return []


def _format_item_key(category: ReviewCategory, subject: object) -> str:
    return f"{category}:{subject}"
