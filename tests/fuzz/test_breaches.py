"""Inputs of the kinds that once crashed a reader, or kept it busy for minutes."""

import io
import json

import pytest

from onehot_lint.config import patterns
from onehot_lint.inputs import UnreadError, columns, records, settings
from onehot_lint.source import magics
from onehot_lint.source.document import Document
from onehot_lint.source.lexing import comments_blanked
from onehot_lint.source.suppression import suppressions
from onehot_lint.source.wishes import Wishes
from tests.projects import FAULTY, lint, write

MANY = 250_000


def test_a_cell_of_digits_that_is_no_number():
    assert columns.of_cells({"1" * MANY + "x"}, False, True).kind == "words"


def test_json_lines_that_lack_most_fields():
    text = json.dumps(dict.fromkeys(map(str, range(1_000)), 1)) + "\n{}" * 4 * MANY + '\n{"0": 3}'
    first, second, *_ = records.summarise(io.StringIO(text)).columns
    assert (first.ids, second.ids, first.has_gaps) == ({1, 3}, {1}, True)


def test_a_long_word_in_toml():
    text = f'key = """{"a" * MANY}"""\nwidth = 2'
    assert settings.parse(text, "TOML").get("width")[:3] == (2, len(text) - 1, len(text))


@pytest.mark.parametrize("merge", ["- {<<: *a}\n", "- !tag {<<: *a}\n"])
def test_many_merges_of_a_large_mapping(merge):
    text = "- &a {" + ",".join(map(str, range(10_000))) + "}\n" + merge * 12_000
    with pytest.raises(UnreadError, match="more than 50,000 values"):
        settings.parse(text, "YAML")


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [("*a" * 30 + "b", False), ("*a" * 30, True), ("[" * MANY, False), ("a*" + " " * MANY, True)],
    ids=range(4),
)
def test_a_long_pattern(pattern, matches):
    assert bool(patterns.Patterns([pattern]).verdict("a" * 60, False)) == matches


@pytest.mark.parametrize(
    ("setting", "message"),
    [(r'baseline = "a\u0000"', "`baseline` must be a path"), (r'src = ["\u0000"]', "`src` must be a list of paths")],
)
def test_a_null_in_a_path(setting, message, project):
    write({"pyproject.toml": f"[tool.onehot-lint]\n{setting}\n", "train.py": FAULTY})
    result = lint()
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_deep_indent():
    assert magics.mask(" " * MANY + "a\n!ls").lstrip() == "a\n\u01c3##"


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_escaped_quotes_in_a_string_that_is_never_closed(quote):
    code = quote + f"\\{quote[0]}a" * MANY
    assert comments_blanked(f"{code}\n# a") == f"{code}\n   "


@pytest.mark.parametrize(
    "start",
    ["#" * MANY, "# " * MANY, "# noqa" + " filea1" * 60, "#" + " skip1" * 10_000, "# onehot-lint: " + "[" * MANY],
    ids=range(5),
)
def test_a_long_comment(start):
    document = Document("a.py", f"a = 1  {start} z # onehot-lint: ignore[OH201]".encode())
    assert [each.rules for each in Wishes(document).all] == [{"OH201"}]
    assert [each.selectors for each in suppressions(document.cells[None])] == [("OH201",)]
