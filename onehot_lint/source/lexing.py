"""Just enough of Python's lexical grammar to tell code from strings and comments without a parser."""

import re
from collections.abc import Iterator

# An escaped quote opens nothing. Otherwise each one in a string that is never closed would start another search.
STRING = (
    r'"(?<!\\")""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"""'
    r"|'(?<!\\')''[^'\\]*(?:(?:\\[\s\S]|'(?!''))[^'\\]*)*'''"
    r'|"(?<!\\")[^"\\\r\n]*(?:\\(?:\r\n|[\s\S])[^"\\\r\n]*)*"'
    r"|'(?<!\\')[^'\\\r\n]*(?:\\(?:\r\n|[\s\S])[^'\\\r\n]*)*'"
)
COMMENT = r"#[^\r\n]*"
STRING_OR_COMMENT = re.compile(f"{STRING}|{COMMENT}")
_STRING_OR_REMARK = re.compile(rf"({STRING})|{COMMENT}|\n(?<!\\\n)(?<!\\\r\n)[ \t]*(?:{COMMENT})?\r?(?=\n)")


def comments(text: str) -> Iterator[re.Match[str]]:
    return (match for match in STRING_OR_COMMENT.finditer(text) if match[0][0] == "#")


def code_only(text: str) -> str:
    """Without comments and blank lines, whose nodes are a tenth of a tree."""
    return "".join(filter(None, _STRING_OR_REMARK.split(text)))


def comments_blanked(text: str) -> str:
    return STRING_OR_COMMENT.sub(lambda match: " " * len(match[0]) if match[0][0] == "#" else match[0], text)
