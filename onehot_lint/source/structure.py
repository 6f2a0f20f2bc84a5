"""Questions about how an expression is built, whatever its names are and however it is laid out."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import libcst as cst

from onehot_lint.source import syntax

Parent = Callable[[cst.CSTNode], cst.CSTNode]


def last_name(node: cst.CSTNode) -> str:
    """`f` for `f(x)`, `x.f()` and `x.f`."""
    is_call = isinstance(node, cst.Call)
    named = node.func if isinstance(node, cst.Call) else node
    if isinstance(named, cst.Attribute):
        return named.attr.value
    return named.value if is_call and isinstance(named, cst.Name) else ""


def owner_name(node: cst.CSTNode) -> str:
    """`nn` for `tf.nn.f(x)`."""
    named = node.func if isinstance(node, cst.Call) else node
    owner = named.value if isinstance(named, cst.Attribute) else None
    return owner.value if isinstance(owner, cst.Name) else last_name(owner) if owner else ""


def has_sibling_call(tree: cst.CSTNode, call: cst.CSTNode, name: str) -> bool:
    """Whether the code calls `owner.name(...)`, beside this `owner.f(...)`."""
    calls = (each for each in syntax.walk(tree) if isinstance(each, cst.Call))
    return any(last_name(each) == name and owner_name(each) == owner_name(call) for each in calls)


def is_call(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Call)


def is_operand_of(node: cst.CSTNode, call: cst.CSTNode) -> bool:
    """Whether it is written as an argument or as the receiver of this very call."""
    if not isinstance(call, cst.Call):
        return True
    return any(arg.value is node for arg in call.args) or getattr(call.func, "value", None) is node


def only_returned(function: cst.CSTNode | None) -> cst.CSTNode | None:
    """The expression of a function that does nothing but return it."""
    if isinstance(function, cst.Lambda):
        return function.body
    statements = syntax.own_statements(function.body) if isinstance(function, cst.FunctionDef) else []
    acting = [
        each for each in statements if not (isinstance(each, cst.Expr) and isinstance(each.value, cst.SimpleString))
    ]
    return acting[0].value if len(acting) == 1 and isinstance(acting[0], cst.Return) else None


def argument_for(parameter: cst.CSTNode, function: cst.CSTNode | None, call: cst.CSTNode) -> cst.CSTNode | None:
    return passed_as(parameter.value, function, call) if isinstance(parameter, cst.Name) else None


def passed_as(parameter: str, function: cst.CSTNode | None, call: cst.CSTNode) -> cst.CSTNode | None:
    """What a call of a function, a method or an object passes for a parameter."""
    if not (isinstance(function, cst.FunctionDef) and isinstance(call, cst.Call)):
        return None
    names = [each.name.value for each in function.params.params if each.name.value not in ("self", "cls")]
    if function.name.value not in (last_name(call), "forward", "__call__") or any(arg.star for arg in call.args):
        return None
    passed = {
        arg.keyword.value if arg.keyword else name: arg.value for arg, name in zip(call.args, names, strict=False)
    }
    return passed.get(parameter)


def is_division(node: cst.CSTNode) -> bool:
    return isinstance(getattr(node, "operator", None), cst.Divide | cst.DivideAssign)


def lists_options(node: cst.CSTNode, values: Iterable[cst.CSTNode]) -> bool:
    """A dict, or a call, in which these values are written. With none to go by, a call must be one of `dict`."""
    items = node.elements if isinstance(node, cst.Dict) else node.args if isinstance(node, cst.Call) else ()
    found = [any(item.value is value for item in items) for value in values]
    return all(found) if found else isinstance(node, cst.Dict) or last_name(node) == "dict"


def parameter_names(function: cst.CSTNode | None) -> list[str]:
    return [each.name.value for each in _parameters(function)]


def type_hints(function: cst.CSTNode | None) -> dict[str, str]:
    return {
        each.name.value: syntax.code(each.annotation.annotation) for each in _parameters(function) if each.annotation
    }


def _parameters(function: cst.CSTNode | None) -> list[cst.Param]:
    """Without `*args`."""
    if not isinstance(function, cst.FunctionDef):
        return []
    every = (*syntax.named_parameters(function), function.params.star_kwarg)
    return [each for each in every if each]


def is_bare_method(node: cst.CSTNode) -> bool:
    """`x.f()`, with no argument."""
    return isinstance(node, cst.Call) and isinstance(node.func, cst.Attribute) and not node.args


def is_constant(node: cst.CSTNode) -> bool:
    """A literal, a negative number or `None`."""
    if isinstance(node, cst.UnaryOperation):
        return is_constant(node.expression)
    if isinstance(node, cst.Name):
        return node.value in ("None", "True", "False")
    return isinstance(node, cst.SimpleString | cst.Integer | cst.Float)


def is_operation(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.BinaryOperation | cst.IfExp) and not node.lpar


def other_arm(node: cst.CSTNode, parent: Parent) -> cst.CSTNode | None:
    """`b` for `a` in `a if test else b`, and the reverse."""
    choice = parent(node)
    if not isinstance(choice, cst.IfExp) or node is choice.test:
        return None
    return choice.orelse if node is choice.body else choice.body


def word_of(node: cst.CSTNode | None) -> str:
    """What stands between the quotes of a string."""
    return node.raw_value if isinstance(node, cst.SimpleString) else ""


def passes_true(node: cst.CSTNode | None) -> bool:
    return isinstance(node, cst.Call) and any(syntax.dotted(arg.value) == "True" for arg in node.args)


def has_jump_around(node: cst.CSTNode, root: cst.CSTNode) -> bool:
    """Whether the innermost loop around a node can leave a pass early."""
    bodies = (list(syntax.walk(each.body)) for each in syntax.walk(root) if isinstance(each, cst.For | cst.While))
    innermost = min((body for body in bodies if any(each is node for each in body)), key=len, default=[])
    return any(isinstance(each, cst.Break | cst.Continue | cst.Return) for each in innermost)


def has_one_argument(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Call) and len(node.args) == 1


def adds_axis(node: cst.CSTNode) -> bool:
    """`x[:, None]` or `x[:, np.newaxis]`."""
    last = node.slice[-1].slice if isinstance(node, cst.Subscript) else None
    if not isinstance(last, cst.Index):
        return False
    return last.value.value == "None" if isinstance(last.value, cst.Name) else last_name(last.value) == "newaxis"


def key_of(item: cst.CSTNode) -> cst.CSTNode | None:
    """Of an item of a dict display."""
    return item.key if isinstance(item, cst.DictElement) else None


def is_keyword_argument(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Arg) and node.keyword is not None


def passes_keyword(node: cst.CSTNode, keyword: str) -> bool:
    return isinstance(node, cst.Call) and any(arg.keyword and arg.keyword.value == keyword for arg in node.args)


def sole_argument(node: cst.CSTNode) -> cst.CSTNode | None:
    """`x` for `f(x)`."""
    return node.args[0].value if isinstance(node, cst.Call) and len(node.args) == 1 and not node.args[0].star else None


def is_listed_in_argument(node: cst.CSTNode, parent: Parent) -> bool:
    """`x` in `f([w, x])`."""
    return isinstance(parent(node), cst.Element) and isinstance(parent(parent(parent(node))), cst.Arg)


def statement_that_passes(node: cst.CSTNode, parent: Parent) -> tuple[cst.CSTNode, cst.CSTNode] | None:
    """For `x` in the statement `a.f(x)`: the call, and `a.f`."""
    call = parent(parent(node)) if isinstance(parent(node), cst.Arg) else None
    if isinstance(call, cst.Call) and isinstance(call.func, cst.Attribute) and isinstance(parent(call), cst.Expr):
        return call, call.func
    return None


def picks_later_column(node: cst.CSTNode) -> bool:
    """`p[:, 1]` or `p[0][1]`."""
    if not isinstance(node, cst.Subscript) or (len(node.slice) < 2 and not isinstance(node.value, cst.Subscript)):
        return False
    last = node.slice[-1].slice
    return isinstance(last, cst.Index) and isinstance(last.value, cst.Integer) and last.value.evaluated_value > 0


def is_read_of_shape(node: cst.CSTNode) -> bool:
    """`y.shape[1]`, with any index."""
    return (
        isinstance(node, cst.Subscript) and isinstance(node.value, cst.Attribute) and last_name(node.value) == "shape"
    )


def axis_read(node: cst.CSTNode) -> str:
    """The `1` of `y.shape[1]`, as it is written."""
    index = node.slice[0].slice if isinstance(node, cst.Subscript) and is_read_of_shape(node) else None
    return syntax.code(index.value) if isinstance(index, cst.Index) else ""


def is_item_of_comprehension(node: cst.CSTNode, parent: Parent) -> bool:
    return isinstance(parent(node), cst.ListComp | cst.GeneratorExp)


def assigned_name(node: cst.CSTNode, parent: Parent) -> str:
    """`name` for `x` in `name = x`."""
    statement = parent(node)
    targets = statement.targets if isinstance(statement, cst.Assign) else ()
    return syntax.dotted(targets[0].target) if len(targets) == 1 else ""
