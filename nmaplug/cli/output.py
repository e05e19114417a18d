"""What the commands print and write."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from nmaplug.store.saving import Saveable

FORMATS = ("html", "docx", "pdf")
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: object, *, err: bool = False) -> None:
    """Print text that may hold users' labels, which must not steer the terminal."""
    click.echo(CONTROL_CHARACTERS.sub("\ufffd", str(text)), err=err)


def say_findings(stem: Path) -> None:
    from nmaplug.report.findings_file import findings_path

    if (path := findings_path(stem)).exists():
        say(f"Summary of findings: {path.resolve()}")


class Formats(click.ParamType[tuple[str, ...]]):
    """Report formats, separated by commas."""

    name = "html,docx,pdf"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, ...]:
        choice = click.Choice(FORMATS, case_sensitive=False)
        return tuple({choice.convert(v.strip(), param, ctx): None for v in value.split(",")})


@dataclass(frozen=True)
class Destination:
    """Where a result is saved, if anywhere, the formats of its appendix, and any input to keep."""

    folder: Path | None
    formats: tuple[str, ...] = ()
    kept: Path | None = None

    def deliver(self, result: "Saveable") -> None:
        """Print a result, then save and render it. An unconverged one gives the exit status 1."""
        if self.kept:
            from nmaplug.review.result import Review
            from nmaplug.store.inputs import with_kept_input

            result = result if isinstance(result, Review) else with_kept_input(result)
        say(result)
        if self.folder:
            from nmaplug.store import save
            from nmaplug.store.publish import locked

            with locked(self.folder):
                save(result, self.folder, self.kept.read_bytes() if self.kept else None)
                say(f"\nResult: {self.folder.resolve()}")
                if self.formats:
                    from nmaplug.report import write_appendix

                    for path in write_appendix([result], self.folder / "appendix", self.formats):
                        say(f"Appendix: {path.resolve()}")
                    say_findings(self.folder / "appendix")
        if not getattr(result, "converged", True):
            click.get_current_context().exit(1)


def output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `-o` and `--report`. It receives them as its `destination`."""

    @click.option(
        "-o",
        "--output",
        type=click.Path(file_okay=False, path_type=Path),
        help="Save the result in this folder.",
    )
    @click.option(
        "--report",
        type=Formats(),
        help="Also render the appendix, in the output folder (default: nmaplug-result).",
    )
    @click.option("--keep-input", is_flag=True, hidden=True)
    @functools.wraps(command)
    def gathered(
        output: Path | None, report: tuple[str, ...] | None, keep_input: bool, **arguments: Any
    ) -> None:
        folder = output or (Path("nmaplug-result") if report else None)
        kept = arguments.get("file") if keep_input else None
        command(destination=Destination(folder, report or (), kept), **arguments)

    return gathered
