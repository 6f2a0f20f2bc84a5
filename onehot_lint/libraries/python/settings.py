"""A settings file as the dicts, lists and constants that the program gets. Each has its site in that file."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from onehot_lint.flow import subscripts
from onehot_lint.flow.library import ANY, Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.python.opening import Content, OpenFile, path_in, unread
from onehot_lint.libraries.registry import library
from onehot_lint.source.document import Document, UnreadableError, is_settings
from onehot_lint.values.base import Arg, Unknown, Value, current
from onehot_lint.values.containers import Dict, Items, Seq
from onehot_lint.values.scalars import Const, text
from onehot_lint.values.trail import Basis, Frame, Scope, Site

if TYPE_CHECKING:
    from onehot_lint.inputs.settings import Format, Setting

DOTTED = "dict with attributes"
MAX_VALUES = 5_000
"""A file with more holds data, and not settings."""
_MAX_NESTING = 8


class Source:
    """One reading of one file."""

    def __init__(self, call: Call, path: str, kind: Format, basis: Basis = Basis.SOFT) -> None:
        from onehot_lint.inputs import settings
        from onehot_lint.source.settings import SettingsFile

        project = call.flow.project
        file = project.access.file(path)
        data = project.access.content(file, settings.MAX_BYTES) if is_settings(file.path, b"") else None
        if data is None or not is_settings(file.path, data):
            raise UnreadError("its name is not that of a settings file")
        try:
            parsed = project.parsed.get(file.path) or SettingsFile(Document(file.path, data))
        except UnreadableError:
            raise UnreadError("it is not in UTF-8") from None
        assert isinstance(parsed, SettingsFile)
        self.tree, self._cell, self._basis = settings.parse(parsed.document.text, kind), parsed.cell, basis
        self._frame = Frame(parsed.cell, Scope(None), "", call.site)
        self.parsed = parsed.document.text, self.tree
        self._made: dict[int, Arg] = {}
        project.parsed[file.path] = parsed
        # A fix to the file must suit every entry that reads it.
        call.flow.ran.add(self._frame.key)

    def whole(self, setting: Setting | None = None) -> Value:
        if (setting or self.tree).size > MAX_VALUES:
            raise UnreadError(f"it holds more than {MAX_VALUES:,} values")
        return self.arg(setting or self.tree).value

    def arg(self, setting: Setting) -> Arg:
        """An alias gives the very value of its anchor, so a fix sees all that read it."""
        if id(setting) not in self._made:
            made = self._made[id(setting)] = self._make(setting)
            made.value.trail.basis = self._basis
        return self._made[id(setting)]

    def _make(self, setting: Setting) -> Arg:
        held = setting.value
        site = Site(self._cell.literal(held, setting.start, setting.end), self._frame)
        if isinstance(held, dict):
            return Arg(Dict(site, {key: self.arg(part) for key, part in held.items()}), site)
        if isinstance(held, list):
            args = [self.arg(part) for part in held]
            return Arg(Seq("list", site, Items([arg.value for arg in args]), [arg.site for arg in args]), site)
        is_plain = held is None or isinstance(held, str | int | float)
        return Arg(Const(held, site) if is_plain else Unknown(site, "a setting that only running code can make"), site)


def loaded(call: Call, file: Value, kind: Format, takes_path: bool = False) -> Value:
    """What a parser gives for an open file or its text."""
    try:
        if not takes_path and not isinstance(file, OpenFile | Content):
            raise UnreadError("its text does not come straight from a file")
        return Source(call, path_in(call, file), kind).whole()
    except UnreadError as error:
        return unread(call, error, "settings from a file")


def call_site(call: Call, name: Value) -> Site | None:
    """For text in a settings file that names what is to be called: where that call is, as far as a fix can tell."""
    from onehot_lint.source.settings import SettingsCell

    site = name.trail.origins()[0].site
    cell, dotted = site.frame.parsed, text(name)
    if dotted is None or not all(map(str.isidentifier, dotted.split("."))) or not isinstance(cell, SettingsCell):
        return None
    start, end = cell.positions.of(site.node)
    node = cell.name(dotted, start, end) if dotted in cell.cell.text[start:end] else cell.tree
    return Site(node, Frame(cell, site.frame.scope, "", call.site))


def rebuilt(value: Value, make: Callable[[Site], Dict], depth: int = _MAX_NESTING) -> Value:
    """A copy of some nested dicts and lists, with dicts of another kind."""
    value = current(value)
    made: Value
    if not isinstance(value, Dict | Seq):
        return value
    if not depth:
        return Unknown(value.trail.site, "settings that are nested very deeply", (value.trail,))
    if isinstance(value, Dict):
        made = make(value.trail.site)
        made.fields.update({key: rebuilt(held, make, depth - 1) for key, held in value.fields.items()})
        made.sites, made.certain = dict(value.sites), value.certain
    elif (members := value.exact) is not None:
        sites = [arg.site for arg in value.args or ()]
        made = Seq(value.kinds[0], value.trail.site, Items([rebuilt(each, make, depth - 1) for each in members]), sites)
    else:
        return value
    made.trail.basis = value.trail.basis
    return made


class DottedDict(Dict):
    """Its entries are its attributes."""

    kinds: tuple[str, ...] = (DOTTED, "dict")  # type: ignore[assignment]


@library.attribute(DOTTED, ANY)
def entry(call: Call) -> Value | None:
    key: Hashable = call.name
    has_it = isinstance(call.first, Dict) and key in call.first.fields
    return call.flow.item(call.first, Const(key), call.site) if has_it else None


@library.method(DOTTED, "__setattr__")
def set_entry(call: Call) -> Value:
    assert isinstance(call.first, Dict)
    subscripts.put(call.flow, call.first, call.value(1), call.args[2])
    return call.first
