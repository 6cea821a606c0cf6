"""Entry points for a checkout: `python app.py`, or `app:create_app` for a WSGI server."""

lazy from flask import Flask

from wanderlens.cli.main import main
from wanderlens.settings import Settings
lazy from wanderlens.views.application import create_application


def create_app(settings: Settings | None = None) -> Flask:
    """Create the Flask application from `settings`, or else from the environment."""
    return create_application(settings or Settings.from_environment())


if __name__ == "__main__":
    main()
