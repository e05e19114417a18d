"""Running Quarto."""

import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from nmaplug.core.errors import DependencyError
from nmaplug.core.progress import progress
from nmaplug.plots.fonts import FONT_FOLDERS, warn_of_missing_characters
from nmaplug.report.word import finished
from nmaplug.store.publish import publishing

WRITERS = {"html": "html", "docx": "docx", "pdf": "typst"}
TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
COVERED = re.compile(rb"<!--covered (.*?)-->", re.DOTALL)
"""Markup that the filter hid from Quarto."""
LAST_STEPS: dict[str, Callable[[bytes], bytes]] = {
    "html": lambda page: COVERED.sub(rb"\1", page),
    "docx": finished,
    "pdf": bytes,
}


def render(
    source: Path, stem: Path, formats: Sequence[str], meanwhile: Callable[[], None]
) -> list[Path]:
    """Render `source` as `stem.format`, in the same folder, for each of the `formats`.

    `meanwhile` is called while Quarto works, or if it is missing.
    """
    kept = f"The tables and the text are in {source}, and the figures are beside it."
    program = shutil.which("quarto")
    if program is None:
        meanwhile()
        raise DependencyError(
            f"Quarto was not found, so nothing was rendered. {kept} Install Quarto 1.7 or later "
            "(https://quarto.org, or `conda install -c conda-forge quarto` and activate the "
            "environment), and then ask for the report again."
        )
    if "pdf" in formats:
        text = re.sub("[⟦⟧]", "", source.read_text(encoding="utf-8", errors="replace"))
        warn_of_missing_characters(text, "the PDF")

    # Quarto overwrites and deletes files named after its input, so it gets a copy with a name of
    # its own. The copy stays beside the source, where the paths in an edited source lead.
    folder, scratch = source.parent, f"_nmaplug-{secrets.token_hex(6)}"
    command = [program, "render", f"{scratch}.qmd", "--to", ",".join(WRITERS[f] for f in formats)]
    cache = [] if (folder / ".quarto").exists() else [folder / ".quarto"]
    try:
        shutil.copyfile(source, folder / f"{scratch}.qmd")
        with progress("Rendering with Quarto"), _running(command, folder) as run:
            meanwhile()
            said = run.communicate()[0]
        if run.returncode or not all((folder / f"{scratch}.{f}").is_file() for f in formats):
            raise DependencyError(
                f"Quarto failed. {kept} If you have edited that file, mend it, or rename it to get "
                "a fresh one. Otherwise run `quarto check`: version 1.7 or later is needed, and "
                "conda's Quarto needs its environment activated. Quarto said:\n"
                + _complaint(said).replace(scratch, source.stem)
            )
        with publishing(folder) as staging:
            for suffix in formats:
                made = (folder / f"{scratch}.{suffix}").read_bytes()
                (staging / f"{stem.name}.{suffix}").write_bytes(LAST_STEPS[suffix](made))
    finally:
        for leftover in [*folder.glob("_nmaplug-" + 12 * "[0-9a-f]" + "*"), *cache]:
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink(missing_ok=True)
    return [folder / f"{stem.name}.{suffix}" for suffix in formats]


@contextmanager
def _running(command: list[str], folder: Path) -> Iterator["subprocess.Popen[str]"]:
    """If the block is left early, Quarto ends, and so do the programs that it has started."""
    fonts = filter(None, [os.environ.get("TYPST_FONT_PATHS"), *map(str, FONT_FOLDERS)])
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | {"TYPST_FONT_PATHS": os.pathsep.join(fonts), "NMAPLUG_UNCOVERS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as run:
        try:
            yield run
        finally:
            if run.poll() is None:
                _end_with_children(run.pid)


def _end_with_children(process: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process)], capture_output=True)
    else:
        os.killpg(process, signal.SIGKILL)


def _complaint(output: str) -> str:
    """The lines from the first error on, without Quarto's own stack trace."""
    text = TERMINAL_CODES.sub("", output).split("Stack trace:")[0]
    said = [line for line in text.splitlines() if line.strip()]
    errors = (k for k, line in enumerate(said) if re.search("error|fatal", line, re.IGNORECASE))
    first = next(errors, max(0, len(said) - 12))
    return "\n".join(f"  {line}" for line in said[first : first + 12])
