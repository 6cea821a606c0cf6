"""The `wanderlens` entry point: global options, command discovery and error reporting."""

import atexit
import errno
import gc
import keyword
import os
import pkgutil
import sys
from dataclasses import replace
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import Any, cast, override

import click

from pipeline.core.errors import UserError
from wanderlens.settings import Settings
lazy from wanderlens.cli.first_run import run_default_command

DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class LazyCommandGroup(click.Group):
    """A group of the `command` attributes of the modules in `package`, imported on demand.

    A command has its module's name, without the underscore that follows a Python keyword.
    """

    def __init__(self, *args: Any, package: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.package = package

    @override
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name for name in self._list_module_names() if self.get_command(ctx, name))

    @override
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._list_module_names():
            return None
        module_name = f"{cmd_name}_" if keyword.iskeyword(cmd_name) else cmd_name
        return getattr(import_module(f"{self.package}.{module_name}"), "command", None)

    @override
    def main(self, *args: Any, **kwargs: Any) -> Any:
        # A redirected stream on Windows uses a legacy code page, which cannot encode every name.
        cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
        return super().main(*args, **kwargs)

    @override
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno in DISK_FULL_ERRNOS:
                cause = f"Cannot write {error.filename or 'the output'} ({error.strerror})"
                raise click.ClickException(f"{cause}: the disk is full.") from error
            if not error.filename:
                raise
            cause = f"Cannot use {error.filename} ({error.strerror})"
            raise click.ClickException(f"{cause}; check the path and its permissions.") from error

    def _list_module_names(self) -> list[str]:
        modules = pkgutil.iter_modules(import_module(self.package).__path__)
        return [module.name.removesuffix("_") for module in modules]


@click.group(cls=LazyCommandGroup, package="wanderlens.cli", invoke_without_command=True)
@click.option(
    "--data",
    "data_directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="The data directory.",
)
@click.pass_context
def cli(context: click.Context, data_directory: Path | None) -> None:
    """A travel guide that writes itself from where people point their cameras.

    With no command: add photos if there are none, build if needed, and serve.
    """
    settings = Settings.from_environment()
    context.obj = replace(settings, data=data_directory) if data_directory else settings
    if context.invoked_subcommand is None:
        run_default_command(context, context.obj)


def main() -> None:
    """Tune the interpreter for batch work and run the command line."""
    # Builds allocate millions of rows and few cycles; default collection takes 10% of the time.
    # This threshold exceeds the number of objects that all imports create.
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)  # Skip the collection at exit.
    # The matrices are small, and idle BLAS threads spin on the cores that our threads need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    cli(prog_name="wanderlens")
