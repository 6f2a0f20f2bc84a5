"""`nn.Module`, its collections and its wrappers."""

from __future__ import annotations

from onehot_lint.facts.arrays import Scores
from onehot_lint.flow import subscripts
from onehot_lint.flow.escapes import REWIRE
from onehot_lint.flow.library import ANY, Call
from onehot_lint.libraries.arrays.modules import MODULE, report_output
from onehot_lint.libraries.arrays.parts import each_named_part, each_part, is_setting, one_part, rewire, some_part
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.torch.hooks import hooked
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Dict, Items, Seq
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, text

WRAPPER = "torch.wrapper"
_MODULE_DICT = "torch.module dict"


library.base_kinds |= dict.fromkeys(("torch.nn.Module", "torch.nn._Loss", "torch.nn._WeightedLoss"), (MODULE,))


@library.method(MODULE, "__call__")
def called(call: Call) -> Value:
    is_recast = "__class__" in call.instance.fields
    forward = call.unknown("a module whose class was replaced") if is_recast else call.member(call.instance, "forward")
    result = hooked(call, call.instance, call.rest(1), lambda args: _pass_on(call, forward, args))
    result = _from_module(call, result)
    for part in (result, *result.parts()):
        if isinstance(part, Scores) and part.activator:
            report_output(call, call.instance, part)
    return result


def _from_module(call: Call, result: Value) -> Value:
    """Scores name the outermost module that made them. One that only activates another's scores does not count."""
    if isinstance(result, Scores):
        is_anothers = any(isinstance(arg.value, Scores) and arg.value.head is result.head for arg in call.args[1:])
        return result if is_anothers and result.model else replace(result, model=call.instance)
    if not isinstance(result, Seq) or result.kinds[0] != "tuple" or not result.exact:
        return result
    named = Seq("tuple", result.trail.site, Items([_from_module(call, part) for part in result.exact]), result.sites)
    named.trail = result.trail
    return named


def _pass_on(call: Call, callee: Value, args: list[Arg]) -> Value:
    call.allow_hidden()
    result = call.flow.invoke(callee, call.site, args, call.named(), call.partial)
    # The callee has recorded what it reads. Handing the arguments over is no use of its own.
    call.passing(*(arg.value for arg in (*call.args[1:], *call.keywords.values())))
    return result


@library.method(MODULE, "add_module", "register_module", "register_buffer", "set_submodule")
def add_module(call: Call) -> None:
    call.ignore_others()
    name, member = text(call.value(1, "name", "target")), call.value(2, "module", "tensor")
    if name and "." not in name:
        call.write(call.instance, name, member)
    elif call.name != "register_buffer":
        _rewire(call)


@library.method(MODULE, "__setattr__")
def set_attribute(call: Call) -> Value:
    """An attribute with a name is a field, which whatever runs the module looks at."""
    call.ignore(2)
    if name := text(call.value(1)):
        call.write(call.instance, name, call.args[2].value)
    elif not is_setting("", call.value(2)):
        _rewire(call)
    return Const(None)


def _rewire(call: Call) -> None:
    call.flow.special(call.first, REWIRE, call.site, [Arg(call.first)])


@library.method(MODULE, REWIRE)
def forget_layers(call: Call) -> None:
    rewire(call, call.instance)


library.method(MODULE, "children", "modules")(each_part)
library.method(MODULE, "named_children", "named_modules")(each_named_part)
library.method(MODULE, "get_submodule")(one_part)
library.attribute(MODULE, "_modules")(some_part)


@library.attribute(MODULE, ANY)
def by_computed_name(call: Call) -> Value | None:
    return some_part(call) if call.name == ANY else None


@library.method(MODULE, "apply")
def apply_to_each(call: Call) -> Value:
    call.invoke(call.value(1, "fn"), some_part(call))
    return call.first


@library.function("torch.nn.ModuleList")
def module_list(call: Call) -> Value:
    return Seq("list", call.site, call.items(call.first) if call.args or call.keywords else Items())


@library.function("torch.nn.ModuleDict")
def module_dict(call: Call) -> Value:
    made = call.invoke(library.external("builtins.dict"), *filter(None, [call.given(0, "modules")]))
    if isinstance(made, Dict):
        made.kinds = (*made.kinds, _MODULE_DICT)  # type: ignore[assignment]
    return made


@library.attribute(_MODULE_DICT, ANY)
def named_module(call: Call) -> Value | None:
    """A `ModuleDict` also offers its entries as attributes."""
    assert isinstance(call.first, Dict)
    entry = call.first.entries.get(call.name)
    return entry and entry.value


@library.method(_MODULE_DICT, ANY)
def call_named_module(call: Call) -> Value | None:
    module = named_module(call)
    return module and _pass_on(call, module, call.rest(1))


@library.method(_MODULE_DICT, "__setattr__")
def set_named_module(call: Call) -> Value:
    subscripts.set_item(call.flow, call.args[0], call.args[1], call.args[2], call.site)
    return Const(None)


@library.function("torch.compile", "torch.jit.script", "torch.nn.SyncBatchNorm.convert_sync_batchnorm")
@library.function("weight_norm", "spectral_norm", within=("torch.nn.utils", "torch.nn.utils.parametrizations"))
def same_outputs(call: Call) -> Value:
    call.ignore_others()
    return call.first


@library.function("torch.nn.DataParallel", "torch.nn.DistributedDataParallel")
def parallel(call: Call) -> Value:
    call.ignore("device_ids", "output_device", "find_unused_parameters", "broadcast_buffers", "static_graph", 1, 2)
    call.ignore("process_group", "bucket_cap_mb", "gradient_as_bucket_view")
    return Instance(call.site, (WRAPPER, MODULE), {"module": call.value(0, "module")})


@library.method(WRAPPER, "forward")
def call_wrapped(call: Call) -> Value:
    return _pass_on(call, call.instance.fields["module"], call.rest(1))


@library.function("torch.nn.parallel.data_parallel")
def call_in_parallel(call: Call) -> Value:
    call.ignore("device_ids", "output_device", 2, 3)
    inputs = call.value(1, "inputs")
    spread = inputs.exact if isinstance(inputs, Seq) else None
    return call.invoke(call.first, *(spread or [inputs]))
