"""Functions, classes, instances and modules."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence

import libcst as cst

from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import twin
from onehot_lint.values.trail import Frame, Mutable, Scope, Site, Step, now


class Identity(Value):
    has_identity = is_unique = True


class Stateful(Value):
    """A library's object that is not an `Instance`, but holds some."""

    def deep_copy(self, copied: Callable[[Value], Value]) -> Value:
        raise NotImplementedError


class External(Value):
    """A name in an installed package. `path` is as imported, and `name` is the same for all its spellings."""

    has_identity = True

    def __init__(self, path: str, name: str) -> None:
        self.path, self.name = path, name
        self.members: dict[str, External] = {}

    def merge(self, other: Value) -> Value | None:
        return self if isinstance(other, External) and other.name == self.name else None

    def signature(self) -> Hashable:
        return self.name


class Function(Value):
    has_identity = True

    def __init__(self, node: cst.FunctionDef | cst.Lambda, frame: Frame, closure: Scope, name: str) -> None:
        self.node, self.frame, self.closure, self.name = node, frame, closure, name
        self.defaults: dict[str, Arg] = {}
        self.owner: Class | None = None
        self.setter: Function | None = None
        self.wraps: tuple[Function, Sequence[cst.BaseExpression]] | None = None
        """For a stand-in: the plain function, and the decorators that its first call applies to give `wrapped`."""
        self.wrapped: Value | None = None
        self.memo: Mutable | None = None
        """For a function that caches its results: those results."""
        self.binding = "method"
        """Or the name of the built-in decorator that says how it binds to an instance."""

    @property
    def key(self) -> str:
        return f"{self.frame.parsed.cell.path}::{self.name}"

    def signature(self) -> Hashable:
        return id(self.node)


class Partial(Value):
    """A function with some arguments already given: a bound method, or `functools.partial`."""

    has_identity = True

    def __init__(self, function: Value, args: list[Arg], keywords: dict[str, Arg] | None = None) -> None:
        self.function, self.args, self.keywords = function, args, keywords or {}

    def parts(self) -> Iterable[Value]:
        return [arg.value for arg in self.args]


class Wrapper(Value):
    """What a decorator out of view made of a function. It may call it, and give anything."""

    has_identity = True

    def __init__(self, function: Value) -> None:
        self.function = function


class Method(Value):
    """A method that is not the user's: a library's, or an unknown one."""

    has_identity = True

    def __init__(self, receiver: Arg, name: str) -> None:
        self.receiver, self.name = receiver, name

    def parts(self) -> Iterable[Value]:
        return (self.receiver.value,)


class Module(Identity):
    def __init__(self, path: str) -> None:
        self.path = path
        self.scope = Scope(None)
        self.started = False
        self.readable = True
        self.missing: dict[str, Value] = {}


class Deferred(Value):
    """Stands for a name until it is first read. A script then pays only for the parts of a package that it uses."""

    is_unique = is_deferred = True


class Imported(Deferred):
    """From one of the project's modules, which need not have run."""

    def __init__(self, module: Module, name: str, site: Site) -> None:
        self.module, self.name, self.site = module, name, site


class Postponed(Deferred):
    """By a top-level statement that has not run. It holds nothing of a run, so that entries can share it."""

    def __init__(self, path: str, name: str, node: cst.CSTNode, size: int = 0) -> None:
        self.path, self.name, self.node, self.size = path, name, node, size


class Class(Identity):
    def __init__(self, name: str, site: Site, scope: Scope, bases: list[Value]) -> None:
        self.name, self.scope, self.trail = name, scope, Step(site)
        self.record_fields: list[str] | None = None
        """The fields of a dataclass or a named tuple, in order."""
        self.members: list[Value] | None = None
        """Those of an enum."""
        inherited = [each for base in bases for each in (base.lineage if isinstance(base, Class) else [base])]
        # Keeping the last of each repeated base gives Python's order for all but contrived hierarchies.
        self.lineage: list[Value] = [self, *reversed(dict.fromkeys(reversed(inherited)))]
        self.instance_kinds: tuple[str, ...] = ()
        self.is_contrived: bool = "__new__" in scope.fields or any(
            base.is_contrived for base in bases if isinstance(base, Class)
        )
        """A call of it may give anything, through `__new__` or a metaclass."""
        self.intercepts = self.find("__getattribute__") is not None

    @property
    def is_all_in_view(self) -> bool:
        return all(isinstance(each, Class) or getattr(each, "name", "") == "builtins.object" for each in self.lineage)

    def own_classes(self, after: Class | None = None) -> Iterator[Class]:
        start = self.lineage.index(after) + 1 if after in self.lineage else 0
        return (each for each in self.lineage[start:] if isinstance(each, Class))

    def find(self, name: str, after: Class | None = None) -> Value | None:
        return next((each.scope.fields[name] for each in self.own_classes(after) if name in each.scope.fields), None)


class Instance(Identity, Mutable):
    """An object of the user's class, of a library's class, or of the user's subclass of one."""

    is_batch = False

    def __init__(
        self, site: Site, kinds: tuple[str, ...], fields: Mapping[str, Value] | None = None, cls: Class | None = None
    ) -> None:
        Mutable.__init__(self)
        self.trail, self.kinds, self.cls = Step(site), kinds, cls
        self.fields.update((fields or {}).items())

    def get(self, key: str) -> Value | None:
        self.reads[key] = now()
        return self.fields.get(key)

    def parts(self) -> Iterable[Value]:
        return self.fields.values() if self.cls and self.cls.record_fields else ()

    def renewed(self) -> Value:
        return twin(self) if self.is_batch else self

    def defines(self, method: str) -> bool:
        return self.cls is not None and self.cls.find(method) is not None


class Super(Value):
    def __init__(self, instance: Instance, after: Class) -> None:
        self.instance, self.after = instance, after


class Namespace(Value):
    """An object's attributes as the dict that `vars`, `globals` and `__dict__` give. A write to it changes them."""

    kinds = ("namespace",)

    def __init__(self, owner: Instance | Class | Module | External, site: Site) -> None:
        self.owner, self.trail = owner, Step(site)

    @property
    def cells(self) -> Mutable:
        if isinstance(self.owner, External):
            return Mutable()
        return self.owner if isinstance(self.owner, Instance) else self.owner.scope

    def parts(self) -> Iterable[Value]:
        return self.cells.fields.values()
