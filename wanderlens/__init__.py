"""Wanderlens: a travel guide built from geotagged photos. See docs/python-api.md."""

lazy from pipeline.core.errors import UserError
lazy from pipeline.sources.options import ImportOptions
lazy from wanderlens.api import Guide, build_guide, open_guide, simulate_photos

__all__ = ["Guide", "ImportOptions", "UserError", "build_guide", "open_guide", "simulate_photos"]
