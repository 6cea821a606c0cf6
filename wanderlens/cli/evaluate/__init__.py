"""The `evaluate` commands."""

import click

from wanderlens.cli.main import LazyCommandGroup


@click.group(cls=LazyCommandGroup, package=__name__)
def command() -> None:
    """Measure the guide against ground truth and against other methods."""
