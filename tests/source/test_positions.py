import libcst as cst
import pytest
from libcst.metadata import MetadataWrapper, PositionProvider

from onehot_lint.source import syntax
from onehot_lint.source.document import Cell
from onehot_lint.source.parsing import ParsedCell
from tests.catalogue import PIPELINE_RULES, folder


def calls(tree):
    return [node for node in syntax.walk(tree) if isinstance(node, cst.Call) and not node.lpar]


def test_positions_agree_with_libcst():
    text = "".join((folder(rule) / "bad.py").read_text(encoding="utf-8") for rule in PIPELINE_RULES)
    parsed, reference = ParsedCell(Cell("a.py", None, text)), MetadataWrapper(cst.parse_module(text))
    ranges = reference.resolve(PositionProvider)
    ours = [parsed.cell.span(*parsed.positions.of(node))[2:] for node in calls(parsed.tree)]
    theirs = [ranges[node] for node in calls(reference.module)]
    assert ours and ours == [(r.start.line, r.start.column + 1, r.end.line, r.end.column + 1) for r in theirs]


@pytest.mark.parametrize(
    "before", ["try: pass\nexcept E : pass\n", 'f"{x !r }"\n', "\fa = 1\n", "a = 1 if b else.5\n", "é = '标签😀'; "]
)
def test_positions_hold_where_libcst_prints_other_text(before):
    parsed = ParsedCell(Cell("a.py", None, before + "f( 1 )\n"))
    assert parsed.positions.of(calls(parsed.tree)[-1]) == (len(before), len(before) + 6)


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("for f in i: pass", "for [f] in [i]: pass"),
        ("if a: pass\n# b\nelif e: l: i = f", "if [a]: pass\n# b\nelif [e]: [l]: [i] = [f]"),
        ("e if i else  e", "[e] if [i] else  [e]"),
        ("not(n)# n\nlambda l:l", "not[(n)]# n\nlambda [l]:[l]"),
        ("f(  # a\n  a,  # a\n  '#', \\\n a)", "[f](  # a\n  [a],  # a\n  '#', \\\n [a])"),
        ("f'f{f!r:{r}}'", "f'f{[f]!r:{[r]}}'"),
    ],
)
def test_a_name_is_not_found_in_a_keyword_or_a_comment(text, marked):
    parsed = ParsedCell(Cell("a.py", None, text))
    spans = [parsed.positions.of(node) for node in syntax.walk(parsed.tree) if isinstance(node, cst.Name)]
    for start, end in sorted(spans, reverse=True):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    assert text == marked


def test_a_statement_leaves_out_the_comments_around_it():
    text = "a = 1\n# before\nif a:  # beside\n    b = '#'  # after\n    # below\n"
    parsed = ParsedCell(Cell("a.py", None, text))
    branch = parsed.tree.body[1]
    assert text[slice(*parsed.positions.of(branch))] == "if a:  # beside\n    b = '#'"
    assert text[slice(*parsed.positions.statement_range(branch.test))] == "if a"


@pytest.mark.parametrize(
    "before",
    ["# f(1)\n\n", "a = '''#\n\n'''  # \\\r\n\r\n", 'a = f"{"#" * 2}"  # f(1)\n', "a = [\n\n  1,  # '\n]\n"],
)
def test_positions_hold_past_comments_and_what_looks_like_them(before):
    parsed = ParsedCell(Cell("a.py", None, before + "f(1)  # f(1)"))
    assert parsed.positions.of(calls(parsed.tree)[-1]) == (len(before), len(before) + 4)
