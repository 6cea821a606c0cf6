"""The `curator` commands."""

import click

from wanderlens.settings import Settings
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.database import Database
lazy from wanderlens.store import curators


@click.group()
def command() -> None:
    """Add, remove or list the accounts that may use /curate."""


@command.command("add")
@click.argument("name")
@click.password_option(help="Prompted for if omitted, which keeps it out of the shell's history.")
@click.pass_obj
def add_account(settings: Settings, name: str, password: str) -> None:
    """Create an account."""
    curators.add_curator(_prepare_account_database(settings), name, password)
    click.echo(f"{name} can now log in at /curate.")


@command.command("remove")
@click.argument("name")
@click.pass_obj
def remove_account(settings: Settings, name: str) -> None:
    """Delete an account and end its logins. Its edits remain."""
    curators.remove_curator(_prepare_account_database(settings), name)
    click.echo(f"{name} is no longer a curator.")


@command.command("list")
@click.pass_obj
def list_accounts(settings: Settings) -> None:
    """Print the name of every curator."""
    with _prepare_account_database(settings).open_read_transaction() as db:
        names = curators.list_curator_names(db)
    for name in names:
        click.echo(name)
    if not names:
        click.echo("No curators yet; create one with `curator add NAME`.", err=True)


def _prepare_account_database(settings: Settings) -> Database:
    collection = DataDirectory(settings.data).real
    collection.apply_migrations()
    return collection.people
