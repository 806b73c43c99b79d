"""Walks the syntax tree of a rule file, within a budget."""

from __future__ import annotations

import ast
import functools
import inspect
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cody.base.messages import msg
from cody.guards.starlark.lexemes import Fault
from cody.guards.starlark.syntax import bound_names, parse
from cody.guards.starlark.values import (
    BUILTINS,
    METHODS,
    Budget,
    iterable,
    shown,
    text_of,
    type_name,
)

CALL_LIMIT = 49  # as in Codex
UNSET = object()
Scope = ChainMap[str, Any]
Jump = tuple[type, Any]  # the statement that leaves a block, and the value that it returns
Parameter = inspect.Parameter


class Walker(ast.NodeVisitor):
    """`visit` gives the value of an expression, and the jump, if any, of a statement."""

    def __init__(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        self.budget = Budget()
        self.line = 1
        self._calls = 0
        offered = {**BUILTINS, **functions}
        self._scope: Scope = ChainMap(
            {}, {name: self._paid(name, f) for name, f in offered.items()}
        )

    def run(self, text: str) -> None:
        tree = parse(text, self._scope)
        self._scope.update(dict.fromkeys(bound_names(tree), UNSET))
        try:
            self._block(tree.body)
        except Fault as fault:
            raise Fault(str(fault), fault.line or self.line) from None
        except KeyError as error:
            raise Fault(msg("rule_file.no_key", key=error), self.line) from None
        except RecursionError:
            raise Fault(msg("rule_file.too_deep"), self.line) from None
        except (TypeError, ValueError, IndexError, ArithmeticError) as error:
            raise Fault(str(error), self.line) from None

    def _paid(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*given: Any, **named: Any) -> Any:
            self.budget.weigh((given, named))
            try:
                return self.budget.weigh(function(*given, **named))
            except TypeError as error:
                raise Fault(f"{name}(): {str(error).rpartition('() ')[2]}") from None

        return call

    def visit(self, node: ast.AST) -> Any:
        self.budget.spend(2)
        self.line = getattr(node, "lineno", self.line)
        return super().visit(node)

    def _block(self, statements: list[ast.stmt]) -> Jump | None:
        return next(filter(None, map(self.visit, statements)), None)

    def visit_Expr(self, node: ast.Expr) -> None:
        self.visit(node.value)

    def visit_Assign(self, node: ast.Assign) -> None:
        self._assign(node.targets[0], self.visit(node.value))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value is None:
            raise Fault(msg("rule_file.no_value"))
        self._assign(node.target, self.visit(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        old, operand = self.visit(node.target), self.visit(node.value)
        if isinstance(old, list) and isinstance(node.op, ast.Add):
            self.budget.call_method(old, "extend", operand)
        else:
            self._assign(node.target, self.budget.operate(node.op, old, operand))

    def _assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self._scope[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            items = iterable(value)
            if len(items) != len(target.elts):
                raise Fault(msg("rule_file.unpack", values=len(items), names=len(target.elts)))
            for part, item in zip(target.elts, items, strict=True):
                self._assign(part, item)
        elif isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
            owner = self.visit(target.value)
            self.budget.check_mutable(owner)
            owner[self.budget.weigh(self.visit(target.slice))] = value
        else:
            raise Fault(msg("rule_file.bad_target"))

    def visit_If(self, node: ast.If) -> Jump | None:
        return self._block(node.body if self.visit(node.test) else node.orelse)

    def visit_For(self, node: ast.For) -> Jump | None:
        items = self.visit(node.iter)
        self.budget.looping.append(items)
        jump = None
        for _ in self._each(node.target, items):
            jump = self._block(node.body)
            if jump and jump[0] is not ast.Continue:
                break
        self.budget.looping.pop()
        return jump if jump and jump[0] is ast.Return else None

    def _each(self, target: ast.expr, items: Any) -> Iterator[None]:
        listed = iterable(items)
        self.budget.spend(len(listed))
        for item in listed:
            self._assign(target, item)
            yield None

    def visit_Return(self, node: ast.Return) -> Jump:
        return ast.Return, node.value and self.visit(node.value)

    def visit_Break(self, node: ast.Break) -> Jump:
        return ast.Break, None

    def visit_Continue(self, node: ast.Continue) -> Jump:
        return ast.Continue, None

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self._scope[node.name] = self._function(node.args, node.body)

    def visit_Lambda(self, node: ast.Lambda) -> Callable[..., Any]:
        return self._function(node.args, [ast.Return(node.body)])

    def _function(self, arguments: ast.arguments, body: list[ast.stmt]) -> Callable[..., Any]:
        signature = inspect.Signature(list(self._parameters(arguments)))
        home = self._scope
        unset = dict.fromkeys(bound_names(ast.Module(body, [])), UNSET)
        self.budget.spend(sum(1 for statement in body for _ in ast.walk(statement)))

        def function(*given: Any, **named: Any) -> Any:
            self.budget.spend(10 + len(signature.parameters) + len(unset))
            if self._calls >= CALL_LIMIT:
                raise Fault(msg("rule_file.calls_too_deep", most=CALL_LIMIT))
            bound = signature.bind(*given, **named)
            bound.apply_defaults()
            caller, self._scope = self._scope, home.new_child(unset | bound.arguments)
            self._calls += 1
            jump = self._block(body)
            self._calls -= 1
            self._scope = caller
            return jump[1] if jump else None

        return function

    def _parameters(self, node: ast.arguments) -> Iterator[Parameter]:
        ordered = [*node.posonlyargs, *node.args]
        defaults = [None] * (len(ordered) - len(node.defaults)) + node.defaults
        for kind, names, values in (
            (Parameter.POSITIONAL_OR_KEYWORD, ordered, defaults),
            (Parameter.VAR_POSITIONAL, [node.vararg], [None]),
            (Parameter.KEYWORD_ONLY, node.kwonlyargs, node.kw_defaults),
            (Parameter.VAR_KEYWORD, [node.kwarg], [None]),
        ):
            for name, value in zip(names, values, strict=True):
                if name:
                    default = self.visit(value) if value else Parameter.empty
                    yield Parameter(name.arg, kind, default=default)

    def visit_Call(self, node: ast.Call) -> Any:
        function = self.visit(node.func)
        given: list[Any] = []
        for argument in node.args:
            given += (
                self.visit(argument)
                if isinstance(argument, ast.Starred)
                else [self.visit(argument)]
            )
        named: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self.visit(keyword.value)
            for name in (more := {keyword.arg: value} if keyword.arg else dict(value)):
                if name in named:
                    raise Fault(msg("rule_file.argument_twice", name=name))
            named |= more
        self.budget.spend(len(given) + len(named))
        self.line = node.lineno
        return function(*given, **named)

    def visit_Starred(self, node: ast.Starred) -> list[Any]:
        return iterable(self.visit(node.value))

    def visit_Attribute(self, node: ast.Attribute) -> Callable[..., Any]:
        owner = self.visit(node.value)
        if node.attr not in METHODS.get(type(owner), "").split():
            raise Fault(msg("rule_file.no_method", kind=type_name(owner), name=node.attr))
        return functools.partial(self.budget.call_method, owner, node.attr)

    def visit_Constant(self, node: ast.Constant) -> Any:
        if not isinstance(node.value, str | int | float | None):
            raise Fault(msg("rule_file.bad_constant", value=repr(node.value)))
        if isinstance(node.value, str):
            node.value.encode()  # refuses half of a surrogate pair
        return node.value

    def visit_Name(self, node: ast.Name) -> Any:
        if self._scope.get(node.id, UNSET) is UNSET:
            raise Fault(msg("rule_file.unset", name=node.id))
        return self._scope[node.id]

    def visit_List(self, node: ast.List) -> list[Any]:
        return [self.visit(item) for item in node.elts]

    def visit_Tuple(self, node: ast.Tuple) -> tuple[Any, ...]:
        return tuple(self.visit(item) for item in node.elts)

    def visit_Dict(self, node: ast.Dict) -> dict[Any, Any]:
        keys = self.budget.weigh([self.visit(key) for key in node.keys if key])
        if len(set(keys)) < len(keys):
            raise Fault(msg("rule_file.key_twice"))
        return dict(zip(keys, map(self.visit, node.values), strict=True))

    def visit_ListComp(self, node: ast.ListComp) -> list[Any]:
        return self._comprehension(node.elt, node.generators)

    def visit_DictComp(self, node: ast.DictComp) -> dict[Any, Any]:
        pairs = self._comprehension(ast.Tuple([node.key, node.value]), node.generators)
        return dict(self.budget.weigh(pairs))

    def _comprehension(self, item: ast.expr, clauses: list[ast.comprehension]) -> list[Any]:
        if not clauses:
            return [self.visit(item)]
        first, *rest = clauses
        items = self.visit(first.iter)
        outer, self._scope = self._scope, self._scope.new_child()
        values = []
        self.budget.looping.append(items)
        for _ in self._each(first.target, items):
            if all(map(self.visit, first.ifs)):
                values += self._comprehension(item, rest)
        self.budget.looping.pop()
        self._scope = outer
        return values

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self.budget.operate(node.op, self.visit(node.left), self.visit(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        return self.budget.operate(node.op, self.visit(node.operand))

    def visit_Compare(self, node: ast.Compare) -> Any:
        left, right = self.visit(node.left), self.visit(node.comparators[0])
        return self.budget.operate(node.ops[0], left, right)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        for value in map(self.visit, node.values):
            if bool(value) == isinstance(node.op, ast.Or):
                break
        return value

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        return self.visit(node.body if self.visit(node.test) else node.orelse)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        owner, index = self.visit(node.value), self.budget.weigh(self.visit(node.slice))
        return self.budget.weigh(owner[index]) if isinstance(index, slice) else owner[index]

    def visit_Slice(self, node: ast.Slice) -> slice:
        return slice(*(part and self.visit(part) for part in (node.lower, node.upper, node.step)))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> str:
        return "".join(self.budget.weigh([self.visit(part) for part in node.values]))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> str:
        value = self.budget.weigh(self.visit(node.value))
        return shown(value) if node.conversion == ord("r") else text_of(value)
