"""Making other people's text safe to show."""

from __future__ import annotations

import sys

_ENCODINGS = ("utf_8", "utf_16", "cp949")  # where several fit, the first counts
_CONTROLS = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)],
    "\ufffd",
) | dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd")  # the bytes of a file name that is not UTF-8


def printable(text: str) -> str:
    """Without the characters that would command a terminal or reorder what it shows."""
    return text.replace("\r\n", "\n").translate(_CONTROLS)


def one_line(text: str, width: int = 100) -> str:
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def folded(name: str | None) -> str:
    """The form in which names and paths are compared: in any case, and in any Unicode form.

    macOS spells Korean in other code points than a keyboard does.
    """
    name = name or ""
    if not name.isascii():  # spares most hooks the import
        import unicodedata

        name = unicodedata.normalize("NFC", name)
    return name.strip().casefold()


def width(text: str) -> int:
    """In terminal cells, of which a Korean letter takes two."""
    if text.isascii():  # spares most commands the import
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def shell_word(word: str) -> str:
    """One word of a POSIX shell line. Claude Code's shell on Windows is Git Bash."""
    if word and all(letter.isalnum() or letter in "@%+=:,./-_" for letter in word):
        return word
    return "'" + word.replace("'", "'\"'\"'") + "'"


def shell_path(path: str) -> str:
    """With forward slashes, which Git Bash, PowerShell and Windows itself all accept."""
    return shell_word(path.replace("\\", "/") if sys.platform == "win32" else path)


def colourless(output: str) -> str:
    import re

    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)


def encoding_of(data: bytes) -> str | None:
    """Of text as users save it: UTF-8, PowerShell's UTF-16 or Korean Notepad's cp949."""
    if data.isascii():  # spares most hooks and commands the import
        return "ascii"
    from charset_normalizer import from_bytes

    fitting = from_bytes(
        data, threshold=float("inf"), cp_isolation=[*_ENCODINGS], enable_fallback=False
    )
    return min((it.encoding for it in fitting), key=_ENCODINGS.index, default=None)


def as_text(data: bytes | None) -> str:
    """A file's or a program's text, with plain line ends. No bytes are refused."""
    if not data:
        return ""
    if b"\0" in data[:2]:  # UTF-16 without a BOM, which must not hide a command from the guards
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    else:
        encoding = encoding_of(data) or "utf-8"
    return data.decode(encoding, "replace").removeprefix("\ufeff").replace("\r\n", "\n")
