"""Operators, methods and built-in functions. Each pays for the size of what it takes and makes."""

from __future__ import annotations

import ast
import json
import operator
import re
from collections.abc import Callable
from typing import Any

from cody.base.messages import msg
from cody.guards.starlark.lexemes import Fault
from cody.guards.starlark.syntax import DEPTH_LIMIT

STEP_LIMIT = 1_000_000
CHARACTERS_A_STEP = 16
INTEGER_LIMIT = 2**256
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.BitXor: operator.xor,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.RShift: operator.rshift,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.LShift: lambda number, places: number << min(places, INTEGER_LIMIT.bit_length()),
    ast.Not: operator.not_,
    ast.In: lambda item, group: item in group,
    ast.NotIn: lambda item, group: item not in group,
}
METHODS: dict[type, str] = {
    str: "capitalize count endswith find index isalnum isalpha isdigit islower isspace istitle "
    "isupper join lower lstrip partition removeprefix removesuffix replace rfind rindex rpartition "
    "rsplit rstrip split splitlines startswith strip title upper format elems",
    list: "append clear extend index insert pop remove",
    dict: "clear get items keys pop popitem setdefault update values",
}
MUTATING = {"append", "clear", "extend", "insert", "pop", "popitem", "remove", "update"}
TYPE_NAMES = {"str": "string", "method": "function", "partial": "function"}


def type_name(value: object) -> str:
    return TYPE_NAMES.get(type(value).__name__, type(value).__name__)


def iterable(value: Any) -> list[Any]:
    if not isinstance(value, list | tuple | dict | range):
        raise Fault(msg("rule_file.not_iterable", kind=type_name(value)))
    return list(value)


def shown(value: object) -> str:
    """Starlark's `repr`."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{shown(k)}: {shown(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(shown, value)) + "]"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(shown, value)) + ",)"[len(value) != 1 :]
    return "<function>" if callable(value) else repr(value)


def text_of(value: object) -> str:
    return value if isinstance(value, str) else shown(value)


def _fail(*words: object) -> None:
    raise Fault("fail: " + " ".join(map(text_of, words)))


def _extreme(choose: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values, **key: choose(iterable(values[0]) if len(values) == 1 else values, **key)


BUILTINS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "bool": bool,
    "chr": chr,
    "dict": dict,
    "float": float,
    "int": int,
    "len": len,
    "ord": ord,
    "range": range,
    "fail": _fail,
    "repr": shown,
    "str": text_of,
    "type": type_name,
    "max": _extreme(max),
    "min": _extreme(min),
    "all": lambda items: all(iterable(items)),
    "any": lambda items: any(iterable(items)),
    "enumerate": lambda items, start=0: list(enumerate(iterable(items), start)),
    "hasattr": lambda value, name: name in METHODS.get(type(value), "").split(),
    "list": lambda items=(): iterable(items),
    "reversed": lambda items: iterable(items)[::-1],
    "sorted": lambda items, **order: sorted(iterable(items), **order),
    "tuple": lambda items=(): tuple(iterable(items)),
    "zip": lambda *groups: list(zip(*map(iterable, groups), strict=False)),
}


class Budget:
    """Bounds time and memory with one count: a step is a node, an item or a few characters."""

    def __init__(self) -> None:
        self.steps = 0
        self.looping: list[object] = []  # what may not change, because a loop is reading it

    def spend(self, steps: int) -> None:
        self.steps += max(steps, 0)
        if self.steps > STEP_LIMIT:
            raise Fault(msg("rule_file.too_many_steps", most=STEP_LIMIT))

    def weigh(self, value: Any, depth: int = 0) -> Any:
        """Pay for a value as if nothing in it were shared, which is how it would be printed."""
        if depth > DEPTH_LIMIT:
            raise Fault(msg("rule_file.value_too_deep", most=DEPTH_LIMIT))
        if isinstance(value, str):
            self.spend(1 + len(value) // CHARACTERS_A_STEP)
        elif isinstance(value, range):
            self.spend(len(value))
        elif isinstance(value, list | tuple | dict):
            self.spend(1 + len(value))
            for item in value.items() if isinstance(value, dict) else value:
                self.weigh(item, depth + 1)
        elif isinstance(value, int) and abs(value) > INTEGER_LIMIT:
            raise Fault(msg("rule_file.number_too_large"))
        return value

    def check_mutable(self, value: object) -> None:
        if any(value is other for other in self.looping):
            raise Fault(msg("rule_file.changed_in_loop", kind=type_name(value)))

    def operate(self, op: ast.AST, *operands: Any) -> Any:
        self.weigh(operands)
        if isinstance(op, ast.Mod) and isinstance(operands[0], str):
            return self._percent(*operands)
        if isinstance(op, ast.Mult):
            for items, times in (operands, operands[::-1]):
                if isinstance(items, str | list | tuple) and isinstance(times, int):
                    self.spend(len(items) * times)
        if type(op) not in OPERATORS:
            raise Fault(msg("rule_file.operator"))
        if not isinstance(op, ast.cmpop | ast.Not) and any(type(x) is bool for x in operands):
            raise Fault(msg("rule_file.bool_as_number"))
        return self.weigh(OPERATORS[type(op)](*operands))

    def call_method(self, owner: Any, name: str, /, *given: Any, **named: Any) -> Any:
        self.weigh((given, named))
        if name in MUTATING:
            self.check_mutable(owner)
        if name not in ("append", "extend", "get", "setdefault", "update"):
            self.weigh(owner)
        if name == "format":
            return self._format(owner, given, named)
        if name == "elems":
            return self.weigh(list(owner))
        if named and name != "update":
            raise Fault(msg("rule_file.no_keywords", name=name))
        self._pay_for_growth(owner, name, given)
        result = getattr(owner, name)(*given, **named)
        return self.weigh(list(result) if name in ("items", "keys", "values") else result)

    def _pay_for_growth(self, owner: Any, name: str, given: tuple[Any, ...]) -> None:
        if name in ("join", "extend"):
            items = iterable(given[0])
            self.spend(len(owner) * len(items) // CHARACTERS_A_STEP if name == "join" else 0)
        elif name == "replace":
            self.spend(owner.count(given[0]) * len(given[1]) // CHARACTERS_A_STEP)

    def _percent(self, template: str, given: Any) -> str:
        values = list(given) if isinstance(given, tuple) else [given]

        def fill(field: re.Match[str]) -> str:
            if field[1] == "%":
                return "%"
            if not values or field[1] not in list("srdxXofFeEgG"):
                raise Fault(msg("rule_file.cannot_fill", field=field[0], template=shown(template)))
            value = values.pop(0)
            return {"s": text_of, "r": shown}.get(field[1], field[0].__mod__)(value)

        text = re.sub(r"%(.?)", fill, template)
        if values:
            raise Fault(msg("rule_file.too_many_values", template=shown(template)))
        return text

    def _format(self, template: str, given: tuple[Any, ...], named: dict[str, Any]) -> str:
        """Python's own `format` would reach attributes, as in `{0.__class__}`."""
        in_order = list(given)
        if "{}" in template and re.search(r"(?<!\{)\{\d+\}", template):
            raise Fault(msg("rule_file.mixed_fields", template=shown(template)))

        def fill(field: re.Match[str]) -> str:
            name = field[1]
            if field[0] in ("{{", "}}"):
                return field[0][0]
            if name is None:
                raise Fault(msg("rule_file.braces", template=shown(template)))
            value = given[int(name)] if name.isdigit() else named[name] if name else in_order.pop(0)
            return (shown if field[2] == "r" else text_of)(self.weigh(value))

        return re.sub(r"\{\{|\}\}|\{(\w*)(?:!([rs]))?\}|[{}]", fill, template)
