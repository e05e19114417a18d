"""The `nmaplug` command: its subcommands, and how errors and signals become exit statuses."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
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
REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: "Make room on the disk, and run this again.",
    errno.EACCES: "If a program such as Word or Excel has it open, close it and run this again.",
}


class Commands(click.Group):
    """Finds the command `name` as the function `name` of the module `nmaplug.cli.name`."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Redirected output would get the system's encoding, which on Windows has no τ.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # Like Ctrl-C, a request to end unwinds the stack, which stops R and removes drafts.
        earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        # On Windows click would expand *, ~ and %NAME% in labels, even inside quotes.
        kwargs["windows_expand_args"] = False
        try:
            return super().main(*args, **kwargs)
        finally:
            signal.signal(signal.SIGTERM, earlier)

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
                say(f"Error: {_in_words(error)}", err=True)
                ctx.exit(2 if isinstance(error, InputError) else 1)


def _in_words(error: Exception) -> str:
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    paths = " to ".join(str(path) for path in (error.filename, error.filename2) if path)
    fault = f"{paths}: {error.strerror}" if paths else error.strerror
    return f"{fault}. {REMEDIES.get(error.errno, '')}".rstrip()


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nmaplug", prog_name="nmaplug")
def main() -> None:
    """Network meta-analysis, from a spreadsheet of studies to an appendix.

    Exit status: 0 done, 2 the input or the options are at fault, 1 anything else.
    """
    # Imports make many objects and little garbage; searching them is a fifth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
