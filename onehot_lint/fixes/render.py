"""Turn the intents of a remedy into text edits."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import libcst as cst

from onehot_lint.findings import Edit
from onehot_lint.fixes import intents
from onehot_lint.fixes.import_table import ImportTable
from onehot_lint.fixes.imports import Imports
from onehot_lint.fixes.intents import Intent, NoFixError, need
from onehot_lint.fixes.pruning import Pruner
from onehot_lint.fixes.splices import Splices
from onehot_lint.fixes.templates import Code, Quoted, Symbol, Text, around_subject, is_operation
from onehot_lint.source import syntax
from onehot_lint.values.naming import visible
from onehot_lint.values.objects import External
from onehot_lint.values.trail import NOWHERE, Site

_ATOMS = (cst.Name, cst.Attribute, cst.Call, cst.Subscript, cst.List, cst.ListComp, cst.SimpleString, cst.Dict)
_LOOSE_PLACES = (
    *(cst.Arg, cst.Assign, cst.AnnAssign, cst.Return, cst.Element, cst.DictElement, cst.Index, cst.Expr, cst.Yield),
    *(cst.Lambda, cst.ListComp, cst.GeneratorExp, cst.Comparison, cst.ComparisonTarget, cst.FormattedStringExpression),
)
_STYLE_SAMPLE = 20_000
_TIGHTER_THAN_A_SUM = (cst.BinaryOperation, cst.UnaryOperation)


class Rendering(NamedTuple):
    edits: tuple[Edit, ...]
    orphans: tuple[tuple[str, str], ...]
    """The imports and variables that the edits remove, as file and name."""


def render(wanted: Sequence[Intent], tables: Callable[[str], ImportTable]) -> Iterator[Rendering]:
    """The edits. If they orphan names, then also the edits that keep those, for a module that others import from."""
    for tidy in (True, False):
        renderer = _Renderer(tables)
        need(all(intent.site is not NOWHERE and intent.site.frame.parsed.host is None for intent in wanted))
        need(all(map(_suits_settings, (intent for intent in wanted if intent.site.frame.parsed.is_settings))))
        for intent in renderer.without_idle_assignments(wanted):
            _RENDERERS[type(intent)](renderer, intent)
        try:
            rendering = renderer.finish(tidy)
        except NoFixError:
            continue
        yield rendering
        if not rendering.orphans:
            return


def _suits_settings(intent: Intent) -> bool:
    """In a settings file, one plain value may take the place of another, and a class that of its sibling."""
    if isinstance(intent, intents.Rename):
        return isinstance(intent.site.node, cst.Attribute)
    if not isinstance(intent, intents.Replace) or not intent.site.is_literal or len(intent.text) != 1:
        return False
    (new,), old = intent.text, intent.site.node
    if isinstance(new, Quoted):
        return isinstance(old, cst.SimpleString) and new.text.isidentifier()
    return (
        str(new) in ("True", "False")
        if isinstance(old, cst.Name)
        else isinstance(old, cst.Integer) and str(new).isdigit()
    )


def _parts(node: cst.CSTNode) -> list[cst.CSTNode]:
    return [element.value for element in node.elements] if isinstance(node, cst.Tuple | cst.List) else [node]


def _is_atom(node: cst.CSTNode) -> bool:
    return isinstance(node, _ATOMS) or bool(getattr(node, "lpar", None))


class _Renderer:
    def __init__(self, tables: Callable[[str], ImportTable]) -> None:
        self._tables = tables
        self._splices = Splices()
        self._pruner = Pruner(self._splices)
        self._imports: dict[str, Imports] = {}

    def finish(self, tidy: bool) -> Rendering:
        orphans = self._pruner.finish(tidy)
        need(bool(self._splices.made))
        for splice in list(self._splices.made):
            self._imports_of(splice.parsed.cell.path)
        for path, imports in self._imports.items():
            names = imports.orphans(self._splices) if tidy else []
            imports.write(self._splices, names)
            orphans += [(path, name) for name in names]
        return Rendering(self._splices.edits(), tuple(orphans))

    def without_idle_assignments(self, wanted: Sequence[Intent]) -> list[Intent]:
        """Remove each assignment that the edits would turn into `y = y` or `a, b = a, b`, in place of those edits."""
        unwraps = [each for each in wanted if isinstance(each, intents.Unwrap)]
        kept = dict(self._pruner.reduced(site.frame.parsed, site.node, part.node) for site, part in unwraps)
        idle: list[Intent] = []
        for unwrap in unwraps:
            parsed = unwrap.site.frame.parsed
            statement = parsed.positions.statement(unwrap.site.node)
            if isinstance(statement, cst.Assign) and len(statement.targets) == 1:
                new, old = _parts(kept.get(statement.value, statement.value)), _parts(statement.targets[0].target)
                if len(new) == len(old) and all(kept.get(a, a).deep_equals(b) for a, b in zip(new, old, strict=True)):
                    self._pruner.remove(parsed, statement)
                    idle.append(unwrap)
        return [each for each in wanted if each not in idle]

    def _imports_of(self, path: str) -> Imports:
        if path not in self._imports:
            self._imports[path] = Imports(self._tables(path))
        return self._imports[path]

    @staticmethod
    def _range(site: Site, node: cst.CSTNode | None = None) -> tuple[int, int]:
        need(site is not NOWHERE and site.frame.parsed.host is None)
        return site.frame.parsed.positions.of(node or site.node)

    def _source(self, site: Site) -> str:
        return site.frame.parsed.cell.text[slice(*self._range(site))]

    def _operand(self, site: Site) -> str:
        return self._source(site) if _is_atom(site.node) or site.is_literal else f"({self._source(site)})"

    def _text(self, text: Text, site: Site) -> str:
        pieces = []
        for part in text:
            if isinstance(part, Symbol):
                pieces.append(self._imports_of(site.frame.parsed.cell.path).spell(part.path, site))
            elif isinstance(part, Quoted):
                pieces.append(self._quoted(part.text, site))
            else:
                pieces.append(self._operand(part.site) if isinstance(part, Code) else str(part))
        return "".join(pieces)

    def _quoted(self, text: str, site: Site) -> str:
        if "'" in text or '"' in text or repr(text)[1:-1] != text:
            return repr(text)
        parsed = site.frame.parsed
        start, end = parsed.positions.statement_range(site.node)
        samples = (self._source(site), parsed.cell.text[start:end], parsed.cell.text[:_STYLE_SAMPLE].replace('"""', ""))
        sample = next((each for each in samples if "'" in each or '"' in each), "")
        quote = "'" if sample.count("'") > sample.count('"') else '"'
        return quote + text + quote

    def _put(self, site: Site, start: int, end: int, text: str) -> None:
        parsed = site.frame.parsed
        in_string = any(isinstance(each, cst.FormattedString) for each in parsed.positions.ancestors(site.node))
        need(not (in_string and re.search("['\"]", text)))
        self._splices.add(parsed, start, end, text)

    def _around(self, site: Site, before: str, after: str) -> None:
        start, end = self._range(site)
        if before:
            self._put(site, start, start, before)
        if after:
            self._put(site, end, end, after)

    def replace(self, intent: intents.Replace) -> None:
        text = self._text(intent.text, intent.site)
        if intent.site.frame.parsed.is_settings:
            old = self._source(intent.site)
            quote = old[0] * (old[0] in "'\"")
            text = text.lower() if old in ("true", "false") else quote + text.strip("'\"") + quote
        self._put(intent.site, *self._range(intent.site), text)

    def wrap(self, intent: intents.Wrap) -> None:
        site, node = intent.site, intent.site.node
        before, after = (self._text(side, site) for side in around_subject(intent.text))
        if after.startswith((".", "[", " ")):
            is_tight = after.startswith(" ") and isinstance(node, _TIGHTER_THAN_A_SUM) and _is_arithmetic(node)
            inner = not _is_atom(node) and not is_tight
        else:
            inner = not _is_atom(node) and isinstance(node, cst.Tuple | cst.GeneratorExp | cst.Yield | cst.NamedExpr)
        outer = is_operation(intent.text) and not isinstance(site.frame.parsed.positions.parent(node), _LOOSE_PLACES)
        self._around(site, "(" * outer + before + "(" * inner, ")" * inner + after + ")" * outer)

    def unwrap(self, intent: intents.Unwrap) -> None:
        site, parsed = intent.site, intent.site.frame.parsed
        need(intent.kept.frame.parsed is parsed and site.node in parsed.positions.ancestors(intent.kept.node))
        node, kept = self._pruner.reduced(parsed, site.node, intent.kept.node)
        (start, end), (kept_start, kept_end) = self._range(site, node), self._range(site, kept)
        is_one_line = not re.search(r"[\r\n]", parsed.cell.text[kept_start:kept_end])
        brackets = not _is_atom(kept) and not (is_one_line and isinstance(parsed.positions.parent(node), _LOOSE_PLACES))
        self._put(site, start, kept_start, "(" * brackets)
        self._put(site, kept_end, end, ")" * brackets)

    def exchange(self, intent: intents.Exchange) -> None:
        for site, other in (intent, intent[::-1]):
            self._splices.add(site.frame.parsed, *self._range(site), self._source(other))

    def rename(self, intent: intents.Rename) -> None:
        site = intent.site
        name = site.node.func if isinstance(site.node, cst.Call) else site.node
        if isinstance(name, cst.Attribute):
            self._put(site, *self._range(site, name.attr), intent.name)
            return
        imported = visible(site).get(syntax.dotted(name))
        stars = [star for star in site.frame.scope.module.stars if imported is None]
        if isinstance(imported, External):
            path = f"{imported.path.rpartition('.')[0]}.{intent.name}"
            self._put(site, *self._range(site, name), self._text([Symbol(path)], site))
        else:
            need(bool(stars) and isinstance(name, cst.Name) and intent.name not in visible(site))
            self._put(site, *self._range(site, name), intent.name)

    def set_argument(self, intent: intents.SetArgument) -> None:
        site, call = intent.site, intent.site.node
        text = self._text(intent.text, site)
        if isinstance(call, cst.Dict) and call.elements:
            entry = f"{self._quoted(intent.keyword, site)}: {text}"
            self._splices.append_item(site.frame.parsed, call.elements[-1], entry)
            return
        if not isinstance(call, cst.Call):
            raise NoFixError
        given = next((arg for arg in call.args if arg.keyword and arg.keyword.value == intent.keyword), None)
        if given is not None:
            self._put(site, *self._range(site, given.value), text)
        elif call.args:
            need(not isinstance(call.args[-1].value, cst.GeneratorExp) or _is_atom(call.args[-1].value))
            self._splices.append_item(site.frame.parsed, call.args[-1], f"{intent.keyword}={text}")
        else:
            closing = site.frame.parsed.cell.text.index("(", self._range(site, call.func)[1]) + 1
            self._put(site, closing, closing, f"{intent.keyword}={text}")

    def remove(self, intent: intents.Remove) -> None:
        parsed = intent.site.frame.parsed
        item = parsed.positions.parent(intent.site.node)
        owner = parsed.positions.parent(item) if isinstance(item, cst.Arg | cst.Element | cst.DictElement) else None
        items: Sequence[cst.CSTNode] = (
            owner.args if isinstance(owner, cst.Call) else need(getattr(owner, "elements", None))
        )
        index = list(items).index(item)
        self._splices.remove_item(parsed, items, index)

    def replace_assignment(self, intent: intents.ReplaceAssignment) -> None:
        site, parsed = intent.site, intent.site.frame.parsed
        statement = parsed.positions.parent(site.node)
        need(isinstance(statement, cst.Assign) and len(statement.targets) == 1)
        if intent.text:
            self._put(site, self._range(site, statement)[0], self._range(site)[1], self._text(intent.text, site))
        else:
            self._pruner.remove(parsed, statement)

    def discard(self, intent: intents.Discard) -> None:
        parsed = intent.site.frame.parsed
        self._pruner.discard(parsed, intent.site.node, self._tables(parsed.cell.path).file.document.code)

    def assign(self, intent: intents.Assign) -> None:
        site = intent.site
        need(isinstance(site.frame.parsed.positions.parent(site.node), cst.Expr))
        self._put(site, self._range(site)[0], self._range(site)[0], f"{self._text(intent.target, site)} = ")

    def insert_before(self, intent: intents.InsertBefore) -> None:
        site, parsed = intent.site, intent.site.frame.parsed
        statement = parsed.positions.statement(site.node)
        start = self._range(site, statement)[0]
        indent = parsed.cell.text[parsed.cell.offset(parsed.cell.position(start)[0], 1) : start]
        need(not indent.strip() and isinstance(statement, cst.BaseSmallStatement))
        self._put(site, start, start, self._text(intent.text, site) + parsed.cell.newline + indent)

    def guard(self, intent: intents.Guard) -> None:
        site, parsed = intent.site, intent.site.frame.parsed
        start = self._range(site)[0]
        need(parsed.cell.position(start)[1] == 1)
        test = self._text(intent.test, site)
        self._splices.add(parsed, start, start, f"if {test}:{parsed.cell.newline}{parsed.tree.default_indent}")

    def move(self, intent: intents.Move) -> None:
        parsed, to = intent.site.frame.parsed, intent.to.frame.parsed
        *_, line, _ = intent.site.node, *parsed.positions.ancestors(intent.site.node)
        cell, (start, end) = parsed.cell, parsed.positions.of(line)
        start, end = (0, cell.offset(cell.position(end)[0] + 1, 1)) if intent.with_earlier else (start, len(cell.text))
        for each in (parsed, to):
            need(not (each.problem or each.cell.text.lstrip("\r\n").startswith(("%%", " ", "\t"))))
        self._splices.add(parsed, start, end, "")
        moved, length = cell.text[start:end].strip("\r\n"), len(to.cell.text)
        is_ended = not length or to.cell.text.endswith(("\n", "\r"))
        self._splices.add(to, length, length, moved + to.cell.newline if is_ended else to.cell.newline + moved)


def _is_arithmetic(node: cst.BinaryOperation | cst.UnaryOperation) -> bool:
    return isinstance(node.operator, cst.Add | cst.Subtract | cst.Multiply | cst.Divide | cst.FloorDivide | cst.Minus)


_RENDERERS: dict[type, Callable[[_Renderer, Any], None]] = {
    intents.Replace: _Renderer.replace,
    intents.Wrap: _Renderer.wrap,
    intents.Discard: _Renderer.discard,
    intents.Assign: _Renderer.assign,
    intents.Unwrap: _Renderer.unwrap,
    intents.Exchange: _Renderer.exchange,
    intents.Rename: _Renderer.rename,
    intents.SetArgument: _Renderer.set_argument,
    intents.Remove: _Renderer.remove,
    intents.ReplaceAssignment: _Renderer.replace_assignment,
    intents.Guard: _Renderer.guard,
    intents.Move: _Renderer.move,
    intents.InsertBefore: _Renderer.insert_before,
}
