"""The files that options name for writing."""

from __future__ import annotations

import os
from collections.abc import Iterable

from onehot_lint.findings import UsageError
from onehot_lint.source.modules import CODE_SUFFIXES


def refuse_input(flag: str, path: str, inputs: Iterable[str | None]) -> None:
    """A forgotten argument, as in `-o train.py` or `-o *.py`, must not cost a file."""
    if not os.path.isfile(path):
        return
    names = [os.path.basename(name).lower() for name in (path, os.path.realpath(path))]
    is_source = any(name.endswith((*CODE_SUFFIXES, ".pyi", ".pyw")) or name == "pyproject.toml" for name in names)
    is_named = any(each and os.path.isfile(each) and os.path.samefile(each, path) for each in inputs)
    if is_source or is_named or (flag != "--write-baseline" and _starts_as_input(path)):
        raise UsageError(f"{flag} would overwrite {path}, which is source, settings or a baseline; name another file")


def _starts_as_input(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            start = b"".join(file.read(100).split())
    except OSError:
        return False
    return start.startswith((b"#!", b'{"cells":', b'{"version":1,"findings":'))


def save(path: str, content: str | bytes, mode: str) -> None:
    try:
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
        # Its other names may be those of a source file.
        if mode == "wb" and os.path.isfile(path) and os.lstat(path).st_nlink > 1:
            os.unlink(path)
        with open(path, mode) as file:
            file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
