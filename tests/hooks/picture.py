"""A session's screen as a picture for the README."""

import io
import re
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console
from rich.text import Text

WIDTH = 110


def save_picture(screen, path):
    """From the first prompt on, with the temporary path shortened and the timings left out."""
    screen = re.sub(r"'/[^']*/(task-\w+\.md)'", r"~/…/\1", screen)
    lines = [line for line in Text.from_ansi(screen).split() if not line.plain.startswith("✻")]
    start = next(at for at, line in enumerate(lines) if line.plain.startswith("❯"))
    console = Console(file=io.StringIO(), record=True, width=WIDTH)
    for before, line in zip(lines[start - 1 :], lines[start:], strict=False):
        if line.plain.strip() or before.plain.strip():
            console.print(line, no_wrap=True, overflow="crop")
    without_web_fonts = re.sub(r"@font-face \{\{.*?\}\}", "", CONSOLE_SVG_FORMAT, flags=re.S)
    picture = console.export_svg(title="claude (scripted models)", code_format=without_web_fonts)
    Path(path).write_text(picture, encoding="utf-8")
