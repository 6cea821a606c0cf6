"""Themes: the fixed categories of landmarks. Views import this, so it needs no NumPy or Polars."""

import tomllib
from importlib.resources import files

_THEMES = tomllib.loads((files("pipeline") / "data" / "themes.toml").read_text(encoding="utf-8"))

THEME_LABELS: dict[str, str] = {key: theme["label"] for key, theme in _THEMES.items()}
"""The display label of each theme."""

THEME_NOUNS: dict[str, str] = {key: theme["noun"] for key, theme in _THEMES.items()}
"""The noun that starts a positional name for each theme: "Ruins near the centre"."""

THEME_KEYWORDS: dict[str, list[str]] = {
    key: theme["keywords"].split() for key, theme in _THEMES.items()
}
"""The words that indicate each theme."""
