import click
from click.testing import CliRunner

from tests.helpers.cli import run_cli
from wanderlens.cli.main import LazyCommandGroup


def test_an_unusable_data_directory_is_reported_in_one_line(data_directory):
    data_directory.write_bytes(b"")
    result = run_cli(data_directory / "child", "curator", "list", fails=True)
    [line] = result.stderr.splitlines()
    assert line.startswith(f"Error: Cannot use {data_directory}")


def test_characters_outside_the_output_encoding_are_escaped():
    group = LazyCommandGroup(
        package="wanderlens.cli", invoke_without_command=True, no_args_is_help=False
    )
    group.callback = lambda: click.echo("β")
    assert CliRunner(charset="cp1252").invoke(group).stdout == "\\u03b2\n"
