"""The `nmaplug` command: its subcommands, and how errors become exit statuses."""

import atexit
import gc
import os
import warnings
from importlib import import_module
from typing import Any

import click

from nmaplug.cli.output import say
from nmaplug.core.errors import InputError, NmaplugError, NmaplugWarning

COMMANDS = (
    "init",
    "review",
    "network",
    "rank",
    "dta",
    "check",
    "report",
    "reproduce",
    "demo",
    "doctor",
)


class Commands(click.Group):
    """Finds the command `name` as the function `name` of the module `nmaplug.cli.name`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # The matrices are small, and a pool of BLAS threads costs more than it gives.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        command: click.Command = getattr(import_module(f"nmaplug.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("default", NmaplugWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}", err=True)
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise
            except (NmaplugError, OSError) as error:
                say(f"Error: {error}", err=True)
                ctx.exit(2 if isinstance(error, InputError) else 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nmaplug", prog_name="nmaplug")
def main() -> None:
    """Network meta-analysis, from a spreadsheet of studies to an appendix.

    Exit status: 0 done, 2 the input or the options are at fault, 1 anything else.
    """
    # Imports make many objects and little garbage; searching them is a fifth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
