from pathlib import Path

import pytest

from pipeline.build_settings import BuildSettings
from pipeline.core.errors import UserError
from wanderlens.settings import BUILD_SETTING_NAMES, Settings


def test_variables_are_parsed_by_field_type_and_blank_ones_are_ignored():
    variables = {"PORT": "81", "OFFLINE": "1", "TAU": "0.25", "DATA": "here", "HOST": " "}
    environment = {f"WANDERLENS_{name}": text for name, text in variables.items()}
    expected = Settings(port=81, offline=True, tau=0.25, data=Path("here"))
    assert Settings.from_environment(environment) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [("PORT", "x"), ("PORT", "70000"), ("OFFLINE", "maybe"), ("TAU", "nan"), ("CLUSTERING", "k")],
)
def test_an_invalid_value_is_reported_with_its_variable(name, text):
    with pytest.raises(UserError, match=f"WANDERLENS_{name} must be .*, got '?{text}"):
        Settings.from_environment({f"WANDERLENS_{name}": text})


def test_repr_omits_the_flickr_key():
    assert "s3cret" not in repr(Settings(flickr_key="s3cret"))


def test_tiles_are_disabled_offline_or_by_the_url_none():
    assert Settings().tiles == Settings().tile_url
    assert Settings(offline=True).tiles is None
    assert Settings(tile_url="none").tiles is None


def test_every_field_shared_with_build_settings_is_listed():
    assert set(BUILD_SETTING_NAMES) == vars(Settings()).keys() & vars(BuildSettings()).keys()
