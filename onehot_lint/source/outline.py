"""What a file imports, runs and defines, from its text alone. This costs a small part of a parse.

It may see too much, such as an import in a string. That costs only time: the parser has the last word.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from keyword import iskeyword

from onehot_lint.source import magics
from onehot_lint.source.lexing import COMMENT, STRING_OR_COMMENT
from onehot_lint.source.modules import ModuleFinder

Imports = dict[str, dict[str, str]]
"""For each module, the name that each alias takes from it. An empty name is the module itself."""
ALL = "*"
TOP_LEVEL = ""
"""Among the definitions: the rest of the code that runs on import."""
AS_SCRIPT = "__main__"

_IMPORT = re.compile(r"import\b[ \t]*(\([^()#]*(?:#[^\n]*\n[^()#]*)*\)|(?:[^\n;#\\]+|\\\n)+)")
_BEFORE_IMPORT = re.compile(r"(?:\A|[\n;:'\"]|\\n)[ \t\f]*(?:from[ \t]*([.\w]+)[ \t]*(?:\\\n[ \t]*)?)?\Z")
_ALIAS = re.compile(r"(?:^|[(,])[\s\\]*([\w.]+|\*)(?:[\s\\]+as[\s\\]+(\w+))?")
_LISTED = re.compile(r"\n__all__ *(?::[^=\n]*)?= *[\[(]([^\])]*)[\])] *(?:[#\n]|\Z)")
_IMPORT_STATEMENT = re.compile(r"\n[ \t\f]*(?:from[ \t.][.\w \t]*)?import\b[ \t]*(?:\([^()]*\)|[^\n;]*)")
_STATEMENT_START = re.compile(r"\n(?=[^\W\d]|@)(?!el(?:se|if)\b|except\b|finally\b)")
_DEFINED = re.compile(
    r"(?:async[ \t]+)?(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*(?::[^=\n]*)?=(?!=)(?![ \t]*\w+[ \t]*=[^=])"
)
_FIELD = re.compile(r"\{([^{}\n]*)\}")
_REFERENCE = re.compile(r"[^\W\d][\w.]*\(?")
_SIGNATURE = re.compile(r"def \w+\([^{}]{0,2000}?\)(?: *->[^:\n]+)?:")
_ANNOTATION = re.compile(r"(?<=\w): [A-Z]\w*\b(?![(.])|->[^:\n]+")
_FILLING = re.compile(r"\[[^\n=]{0,200}\] *=(?!=)|\.(?:append|add|update|setdefault|insert|extend|\w*regist\w*)\(")
_REBOUND = re.compile(r"(?:setattr\(|global )(\w+)")
_NAME_CHARACTERS = re.compile(r"[\w.]*")
_METHOD = re.compile(r"def (\w+)\(")
_ATTRIBUTE = re.compile(r"self\.(\w+) *=(?!=)(.*)")
_KEYWORD = re.compile(r"^(?:async )?(def|class) ", re.MULTILINE)
_HEADER = re.compile(r"\n((?<=\n)[ \t]*@[\w.]+|class [^:]*)")
_CHANGED = re.compile(r"\n[ \t]*[\w, ()]+?(?= *=[^=]| in )|\n[ \t]*\w+(?=[.\[:])|(?:def|class|as) \w+")
_SCRIPT_GUARD = re.compile(r"if[ \t(]+__name__[ \t]*==")


def plain(code: str) -> str:
    """With one kind of line end, and one before the first line, as the other functions here expect."""
    return "\n" + (code.replace("\r\n", "\n").replace("\r", "\n") if "\r" in code else code)


def imports(code: str) -> Imports:
    found: Imports = {}
    for match in _IMPORT.finditer(code):
        line = code.rfind("\n", 0, match.start())
        if code.endswith("\\", 0, line):
            line = code.rfind("\n", 0, line)
        if not (before := _BEFORE_IMPORT.search(code, max(line, match.start() - 200), match.start())):
            continue
        for name, alias in _ALIAS.findall(re.sub(COMMENT, "", match[1]) if "#" in match[1] else match[1]):
            found.setdefault(before[1] or name, {})[alias or name] = name if before[1] else ""
    return found


def scripts_run(code: str) -> list[str]:
    return [run.target for run in magics.runs(code)]


def listed_names(code: str) -> list[str] | None:
    """Those of `__all__`, if it is one plain list."""
    listed = _LISTED.search(code) if code.count("__all__") == 1 else None
    text = re.sub(COMMENT, "", listed[1]) if listed else "?"
    return re.findall(r"\w+", text) if re.fullmatch(r"""(?:[\s,]|'\w+'|"\w+")*""", text) else None


@lru_cache(maxsize=16)
def bare(code: str) -> str:
    """Without imports, comments, docstrings and messages. Where a string may be run as code, it stays, on one line."""
    runs_strings = "get_ipython" in code or "exec(" in code or "eval(" in code.replace(".eval(", "")
    return _IMPORT_STATEMENT.sub("", STRING_OR_COMMENT.sub(_flattened if runs_strings else _without_prose, code))


@lru_cache(maxsize=1)
def definitions(code: str) -> dict[str, str]:
    """The text of each top-level function, class and variable, as `bare` leaves it."""
    parts: dict[str, list[str]] = {TOP_LEVEL: []}
    decorators = ""
    for statement in _statements(bare(code)):
        if statement.startswith("@"):
            decorators += statement
            continue
        defined = _DEFINED.match(statement)
        name = defined[1] or defined[2] if defined else AS_SCRIPT if _SCRIPT_GUARD.match(statement) else TOP_LEVEL
        parts.setdefault(name, []).append(decorators + statement)
        decorators = ""
    return {name: "\n".join(texts) for name, texts in parts.items() if name != "__all__"}


def kind(text: str) -> str:
    """`def`, `class`, or empty for a variable and for other code."""
    keyword = _KEYWORD.search(text) if text.startswith(("def ", "async ", "class ", "@")) else None
    return keyword[1] if keyword else ""


def header_and_body(text: str) -> tuple[str, str]:
    """A definition's decorators and bases, with those of its methods, and the rest of it."""
    parts = _HEADER.split(f"\n{text}")
    return "\n".join(parts[1::2]), "".join(parts[::2])


def variables(text: str) -> set[str]:
    """The names that some code may bind, or change in place."""
    return {
        name for match in _CHANGED.findall(f"\n{text}") for name in re.findall(r"\w+", match) if not iskeyword(name)
    }


def filled(text: str) -> set[str]:
    """The names into whose objects some code puts things."""
    # A search from each name would cost ten times as much as reading backwards from each filling.
    backwards = (text[max(match.start() - 200, 0) : match.start()][::-1] for match in _FILLING.finditer(text))
    owners = (match[0][::-1] for match in map(_NAME_CHARACTERS.match, backwards) if match)
    return {*(owner.partition(".")[0] for owner in owners), *_REBOUND.findall(text)} - {""}


def visible_names(texts: dict[str, str], imports: Imports) -> set[str] | None:
    """Those that may stand for something of the project's own. None if any name may."""
    aliases = (alias for module, names in imports.items() if not ModuleFinder.is_never_local(module) for alias in names)
    found = {*texts, *variables(texts[TOP_LEVEL]), *(alias.partition(".")[0] for alias in aliases)}
    return None if ALL in found else found


def references(text: str, visible: set[str] | None) -> list[str]:
    """The dotted names in some code that start with a visible name. One that is called ends in `(`."""
    found = set(_REFERENCE.findall(_SIGNATURE.sub(lambda match: _ANNOTATION.sub("", match[0]), text)))
    return sorted(
        found if visible is None else (each for each in found if each.partition(".")[0].rstrip("(") in visible)
    )


def members(text: str) -> list[tuple[str, str]]:
    """Each method of a class and each attribute that it sets, with the text that defines it."""
    parts = _METHOD.split(text)
    return [*zip(parts[1::2], parts[2::2], strict=True), *_ATTRIBUTE.findall(text)]


def _without_prose(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == "#":
        return ""
    if " " not in text and "\n" not in text:
        return text
    return " ".join(_FIELD.findall(text)).join("()") if "{" in text else '""'


def _flattened(match: re.Match[str]) -> str:
    return "" if match[0][0] == "#" else match[0].replace("\n", " ")


def _statements(code: str) -> Iterator[str]:
    """Each line that starts in the first column, with the lines that belong to it."""
    pieces: list[str] = []
    for piece in _STATEMENT_START.split(code):
        pieces.append(f"{piece}\n")
        if not piece.rstrip().endswith((",", "(", "[", "{", "\\")):
            yield "".join(pieces)
            pieces = []
    yield "".join(pieces)
