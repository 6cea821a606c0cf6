"""Curators' edits, and the compilation of an edit log into overrides."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from pipeline.core.overrides import DestinationOverrides, LandmarkOverrides, TagOverrides


class EditAction(StrEnum):
    """The type of an edit. The values are stored in the edit log and posted by forms."""

    HIDE_TAG = "hide_tag"
    RESTORE_TAG = "restore_tag"
    PIN_TAG = "pin_tag"
    MERGE_TAGS = "merge_tags"
    SET_THEMES = "set_themes"
    RENAME_LANDMARK = "rename_landmark"
    HIDE_LANDMARK = "hide_landmark"
    MERGE_LANDMARKS = "merge_landmarks"
    ADD_SIGHT = "add_sight"
    MOVE_PIN = "move_pin"
    SET_DESCRIPTION = "set_description"
    SET_PLACE_TYPE = "set_place_type"
    SET_ROLE = "set_role"
    SET_STAY = "set_stay"
    CHOOSE_PHOTO = "choose_photo"
    LINK_PLACE = "link_place"
    UNLINK_PLACE = "unlink_place"
    CLOSE_SIGHT = "close_sight"
    REOPEN_SIGHT = "reopen_sight"
    RENAME_DESTINATION = "rename_destination"
    HIDE_PHOTO = "hide_photo"
    HIDE_PHOTOGRAPHER = "hide_photographer"
    DISMISS = "dismiss"
    """Removes an item from the review queue without changing the guide."""


@dataclass(frozen=True)
class EditTarget:
    """The cluster of an edited landmark, or else its pin, as it was when the edit was made."""

    edit_id: int
    landmark_id: int
    cell: int
    lat: float
    lon: float
    radius_m: float
    photographer_count: int
    name: str | None
    """The generated name, "" if that was only positional, or None if it is unknown."""


class PlacementConflict(StrEnum):
    """The reason why a build withholds an edit from the landmark at its target's position."""

    MISSING = "missing"
    NAME = "name"
    SIZE = "size"
    POSITION = "position"


@dataclass(frozen=True)
class Placement:
    """The outcome of a build's search for one `EditTarget`."""

    edit_id: int
    target_id: int
    """The target's landmark id at the time of the edit."""
    landmark_id: int | None
    """Its id in the build, or None if there is a `conflict`."""
    conflict: PlacementConflict | None = None
    candidate_ids: tuple[int, ...] = ()
    """The landmarks to which a curator may want to move the edit, most likely first."""


@dataclass(frozen=True)
class Edit:
    """One edit. Its scope is `landmark` if set, else `destination` if set, else global.

    Hiding a photo or a photographer is always global; `destination` records where it was done.
    """

    action: EditAction
    destination: str | None = None
    """A destination slug."""
    landmark: int | None = None
    """A landmark id."""
    subject: str = ""
    """The tag key, photo key, place key, photographer or review item key that is edited, or the
    name of an added sight."""
    value: str = ""
    """The new value: text, a merge target (a tag key or landmark id), comma-separated theme keys,
    "lat,lon" or minutes. For a hidden photographer, the key of the photo where it was done."""
    targets: tuple[EditTarget, ...] = field(default=(), compare=False)
    """A snapshot of each of `landmark_ids` that existed. Empty until the edit is recorded."""

    @property
    def is_destination_scoped(self) -> bool:
        """Whether the edit requires its destination to exist, but no landmark."""
        unscoped = (EditAction.HIDE_PHOTO, EditAction.HIDE_PHOTOGRAPHER, EditAction.DISMISS)
        return self.landmark is None and bool(self.destination) and self.action not in unscoped

    @property
    def tag_keys(self) -> list[str]:
        """The keys of the tags that the edit refers to."""
        match self.action:
            case EditAction.MERGE_TAGS:
                return [self.subject, self.value]
            case EditAction.HIDE_TAG | EditAction.RESTORE_TAG | EditAction.PIN_TAG:
                return [self.subject]
        return []

    @property
    def landmark_ids(self) -> list[int]:
        """The ids of the landmarks that must exist for the edit to apply."""
        if self.landmark is None:
            return []
        if self.action is EditAction.MERGE_LANDMARKS:
            return [self.landmark, int(self.value)]
        return [self.landmark]

    def replace_landmark_ids(self, new_ids: Mapping[int, int]) -> Edit:
        """Return this edit with each of its landmark ids that is a key of `new_ids` replaced."""
        ids = [new_ids.get(landmark_id, landmark_id) for landmark_id in self.landmark_ids]
        if self.action is EditAction.MERGE_LANDMARKS:
            return replace(self, landmark=ids[0], value=str(ids[1]))
        return replace(self, landmark=ids[0]) if ids else self


def retarget_edits(edits: Iterable[Edit], placements: Iterable[Placement]) -> list[Edit | None]:
    """Return each of `edits` with the ids that `placements` gives it, or None if it is withheld."""
    ids_by_edit: defaultdict[int, dict[int, int]] = defaultdict(dict)
    withheld_edit_ids = set()
    for placement in placements:
        if placement.landmark_id is None:
            withheld_edit_ids.add(placement.edit_id)
        else:
            ids_by_edit[placement.edit_id][placement.target_id] = placement.landmark_id

    def retarget_edit(edit: Edit) -> Edit | None:
        if not edit.targets:
            return edit
        edit_id = edit.targets[0].edit_id
        if edit_id in withheld_edit_ids:
            return None
        return edit.replace_landmark_ids(ids_by_edit[edit_id])

    return list(map(retarget_edit, edits))


def compile_overrides(edits: Iterable[Edit]) -> DestinationOverrides:
    """Replay one destination's `edits`, oldest first. Of two conflicting edits the later wins."""
    name = None
    is_tag_visible: dict[str, bool] = {}
    synonyms: dict[str, str] = {}
    landmarks: dict[int, LandmarkOverrides] = {}
    hidden_photos, hidden_photographers = set(), set()
    for edit in edits:
        if edit.landmark is not None:
            if edit.action is EditAction.LINK_PLACE:
                _release_place(landmarks, edit.subject)
            previous = landmarks.get(edit.landmark, LandmarkOverrides())
            landmarks[edit.landmark] = _apply_landmark_edit(previous, edit)
            continue
        match edit.action:
            case EditAction.HIDE_TAG:
                is_tag_visible[edit.subject] = False
                for landmark_id, overrides in landmarks.items():
                    landmarks[landmark_id] = _unpin_tag(overrides, edit.subject)
            case EditAction.RESTORE_TAG:
                is_tag_visible[edit.subject] = True
            case EditAction.MERGE_TAGS:
                synonyms = _add_synonym(synonyms, edit.subject, edit.value)
            case EditAction.RENAME_DESTINATION:
                name = edit.value
            case EditAction.HIDE_PHOTO:
                hidden_photos.add(edit.subject)
            case EditAction.HIDE_PHOTOGRAPHER:
                hidden_photographers.add(edit.subject)
    restored_tags = frozenset(tag for tag, is_visible in is_tag_visible.items() if is_visible)
    return DestinationOverrides(
        name=name,
        tags=TagOverrides(frozenset(is_tag_visible) - restored_tags, restored_tags, synonyms),
        landmarks={
            landmark_id: _resolve_pinned_synonyms(overrides, synonyms)
            for landmark_id, overrides in landmarks.items()
        },
        hidden_photos=frozenset(hidden_photos),
        hidden_photographers=frozenset(hidden_photographers),
    )


def _add_synonym(synonyms: dict[str, str], tag: str, target: str) -> dict[str, str]:
    """Map `tag` to `target`, flattening chains. An existing opposite mapping is reversed."""
    if synonyms.get(target) != tag:
        target = synonyms.get(target, target)
    updated = {key: target if value == tag else value for key, value in synonyms.items()}
    updated[tag] = target
    return {key: value for key, value in updated.items() if key != value}


def _apply_landmark_edit(overrides: LandmarkOverrides, edit: Edit) -> LandmarkOverrides:
    tag = edit.subject
    match edit.action:
        case EditAction.HIDE_TAG:
            return replace(_unpin_tag(overrides, tag), hidden_tags=overrides.hidden_tags | {tag})
        case EditAction.PIN_TAG:
            return replace(
                overrides,
                hidden_tags=overrides.hidden_tags - {tag},
                pinned_tags=(*_unpin_tag(overrides, tag).pinned_tags, tag),
            )
        case EditAction.SET_THEMES:
            return replace(overrides, themes=tuple(filter(None, edit.value.split(","))))
        case EditAction.RENAME_LANDMARK:
            return replace(overrides, name=edit.value)
        case EditAction.HIDE_LANDMARK:
            # Otherwise its place would return as a sight with no cluster.
            return replace(overrides, hidden=True, place_key=edit.subject or overrides.place_key)
        case EditAction.MERGE_LANDMARKS:
            return replace(overrides, merged_into=int(edit.value))
        case EditAction.ADD_SIGHT:
            coordinates = _parse_coordinates(edit.value)
            return LandmarkOverrides(name=edit.subject, coordinates=coordinates, is_added=True)
        case EditAction.MOVE_PIN:
            return replace(overrides, coordinates=_parse_coordinates(edit.value))
        case EditAction.SET_DESCRIPTION:
            return replace(overrides, description=edit.value)
        case EditAction.SET_PLACE_TYPE:
            return replace(overrides, place_type=edit.value)
        case EditAction.SET_ROLE:
            return replace(overrides, role=edit.value)
        case EditAction.SET_STAY:
            return replace(overrides, stay_minutes=int(edit.value))
        case EditAction.CHOOSE_PHOTO:
            return replace(overrides, photo_key=edit.subject)
        case EditAction.LINK_PLACE:
            return replace(overrides, place_key=edit.subject)
        case EditAction.UNLINK_PLACE:
            return replace(overrides, place_key="")
        case EditAction.CLOSE_SIGHT | EditAction.REOPEN_SIGHT:
            return replace(overrides, is_closed=edit.action is EditAction.CLOSE_SIGHT)
    raise ValueError(f"Action {edit.action} cannot be scoped to landmark {edit.landmark}")


def _parse_coordinates(text: str) -> tuple[float, float]:
    lat, lon = map(float, text.split(","))
    return lat, lon


def _release_place(landmarks: dict[int, LandmarkOverrides], place_key: str) -> None:
    """Remove any link to `place_key` from `landmarks`, in place."""
    for landmark_id, overrides in landmarks.items():
        if overrides.place_key == place_key:
            landmarks[landmark_id] = replace(overrides, place_key=None)


def _unpin_tag(overrides: LandmarkOverrides, tag: str) -> LandmarkOverrides:
    return replace(overrides, pinned_tags=tuple(key for key in overrides.pinned_tags if key != tag))


def _resolve_pinned_synonyms(
    overrides: LandmarkOverrides, synonyms: dict[str, str]
) -> LandmarkOverrides:
    pinned_tags = dict.fromkeys(synonyms.get(tag, tag) for tag in overrides.pinned_tags)
    return replace(overrides, pinned_tags=tuple(pinned_tags))
