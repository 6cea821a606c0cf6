"""In-process invocation of the command line."""

from click.testing import CliRunner

from wanderlens.cli.main import cli


def run_cli(data_directory, *arguments, fails=False, **options):
    """Run a command on `data_directory`, assert its success unless `fails`, and return the result.

    `options` are passed to `CliRunner.invoke`.
    """
    arguments = ["--data", str(data_directory), *map(str, arguments)]
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False, **options)
    assert bool(result.exit_code) == fails, result.output
    return result
