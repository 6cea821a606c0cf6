import re
from dataclasses import fields
from pathlib import Path

import click
import pytest

from wanderlens.cli.main import cli
from wanderlens.settings import ENVIRONMENT_PREFIX, Settings
from wanderlens.store.data_directory import DataDirectory

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
INTERNAL_ROUTE_PREFIXES = ("/layers/", "/maps/", "/leaflet/", "/static/")


def read_pages(*names):
    return "".join((ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8") for name in names)


def iter_commands(command=cli, path=()):
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from iter_commands(command.get_command(context, name), (*path, name))
    else:
        yield " ".join(path), command


def test_every_command_and_option_is_documented():
    manual = read_pages("commands")
    for name, command in iter_commands():
        assert f"| `{name}`" in manual
        for option in command.params:
            assert isinstance(option, click.Argument) or f"`{option.opts[0]}`" in manual, name


def test_every_setting_is_documented():
    documented = set(re.findall(rf"\| `{ENVIRONMENT_PREFIX}(\w+)`", read_pages("commands")))
    assert documented == {setting.name.upper() for setting in fields(Settings)}


def test_every_route_is_documented(client):
    manual = read_pages("routes")
    rules = [rule.rule for rule in client.application.url_map.iter_rules()]
    routes = {
        re.sub(r"<[^>]*:", "<", rule)
        for rule in rules
        if not rule.startswith(INTERNAL_ROUTE_PREFIXES)
    }
    assert sorted(rule for rule in routes if f"`{rule}`" not in manual) == []


def test_every_table_is_documented(built_directory):
    manual = read_pages("schema")
    for database in DataDirectory(built_directory).simulated.databases:
        with database.open_read_transaction() as db:
            tables = db.execute(
                """SELECT name FROM pragma_table_list
                WHERE type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*'"""
            ).fetchall()
        assert [name for (name,) in tables if name[0] != "_" and f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_source_paths_exist(page):
    text = page.read_text(encoding="utf-8")
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
    for path in re.findall(
        r"`((?:pipeline|wanderlens|store|views|commands|tests|benchmarks)/[\w/.]+)`", text
    ):
        assert (ROOT / path).exists(), path


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in readme] == []
