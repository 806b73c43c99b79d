"""Parses with Python's parser, then refuses what Python accepts and Starlark does not."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Collection, Iterator

from cody.base.messages import msg
from cody.guards.starlark.lexemes import Fault, as_python

DEPTH_LIMIT = 100
ALLOWED = (
    ast.Module,
    ast.Expr,
    ast.Assign,
    ast.AugAssign,
    ast.For,
    ast.If,
    ast.FunctionDef,
    ast.Return,
    ast.Pass,
    ast.Break,
    ast.Continue,
    ast.arguments,
    ast.arg,
    ast.keyword,
    ast.Constant,
    ast.Name,
    ast.List,
    ast.Tuple,
    ast.Dict,
    ast.ListComp,
    ast.DictComp,
    ast.comprehension,
    ast.BinOp,
    ast.UnaryOp,
    ast.BoolOp,
    ast.Compare,
    ast.IfExp,
    ast.Lambda,
    ast.Call,
    ast.Attribute,
    ast.Subscript,
    ast.Slice,
    ast.Starred,
    ast.JoinedStr,
    ast.FormattedValue,
    ast.expr_context,
    ast.operator,
    ast.unaryop,
    ast.boolop,
    ast.cmpop,
    ast.AnnAssign,
)
SPELLED = {"ImportFrom": "import", "Delete": "del", "ClassDef": "class", "Pow": "**"}
SPELLED |= {"GeneratorExp": "(x for x in y)", "NamedExpr": ":="}


def parse(text: str, predeclared: Collection[str]) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Starlark keeps an unknown escape as it is
            tree = ast.parse(as_python(text))
    except SyntaxError as error:
        raise Fault(error.msg, error.lineno) from None
    except ValueError as error:
        raise Fault(str(error), 1) from None
    except (RecursionError, MemoryError):
        raise Fault(msg("rule_file.file_too_deep"), 1) from None
    _check_tree(tree, {*predeclared, *bound_names(tree)}, depth=0, line=1, within=())
    return tree


def bound_names(scope: ast.AST) -> Iterator[str]:
    """The names that a module, function or comprehension assigns, without those of inner ones."""
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.FunctionDef):
            yield node.name
        elif not isinstance(node, ast.Lambda | ast.ListComp | ast.DictComp):
            pending += ast.iter_child_nodes(node)


def _check_tree(
    node: ast.AST, names: set[str], depth: int, line: int, within: tuple[type, ...]
) -> None:
    line = getattr(node, "lineno", line)
    if depth > DEPTH_LIMIT:
        raise Fault(msg("rule_file.nested_over", most=DEPTH_LIMIT), line)
    if cause := _node_fault(node) or _list_fault(node) or _context_fault(node, names, within):
        raise Fault(cause, line)
    if isinstance(node, ast.FunctionDef | ast.Lambda | ast.ListComp | ast.DictComp):
        names = {*names, *bound_names(node)}
    if isinstance(node, ast.FunctionDef | ast.For):
        within = (*within, type(node))
    for child in ast.iter_child_nodes(node):
        _check_tree(child, names, depth + 1, line, within)


def _node_fault(node: ast.AST) -> str | None:
    if not isinstance(node, ALLOWED) or isinstance(node, ast.Pow):
        kind = type(node).__name__
        return msg("rule_file.not_allowed", word=SPELLED.get(kind, kind.lower()))
    match node:
        case ast.Compare(ops=[_, _, *_]):
            return msg("rule_file.chained_comparison")
        case ast.For(orelse=[_, *_]) | ast.FunctionDef(decorator_list=[_, *_]):
            return msg("rule_file.for_else")
        case ast.Assign(targets=[_, _, *_]):
            return msg("rule_file.chained_assignment")
        case ast.FormattedValue(format_spec=ast.AST()):
            return msg("rule_file.f_string_format")
        case ast.arguments(posonlyargs=[_, *_]):
            return msg("rule_file.slash_parameter")
    return None


def _list_fault(node: ast.AST) -> str | None:
    """In what commas join: items, arguments and tuples."""
    match node:
        case ast.List(elts=items) | ast.Tuple(elts=items) if any(
            isinstance(item, ast.Starred) for item in items
        ):
            return msg("rule_file.star")
        case ast.Dict(keys=keys) if None in keys:
            return msg("rule_file.double_star")
        case ast.For(iter=ast.Tuple() as items) if _is_bare(items):
            return msg("rule_file.bare_tuple")
        case ast.Tuple(elts=[_]) if _is_bare(node):
            return msg("rule_file.trailing_comma")
        case ast.Call() if not _in_order(node):
            return msg("rule_file.argument_order")
    return None


def _is_bare(items: ast.Tuple) -> bool:
    return bool(items.elts) and _start(items) == _start(items.elts[0])


def _in_order(call: ast.Call) -> bool:
    ranked = [(_start(each), 2 * isinstance(each, ast.Starred)) for each in call.args]
    ranked += [(_start(each), 1 if each.arg else 3) for each in call.keywords]
    ranks = [rank for _, rank in sorted(ranked)]
    return ranks == sorted(ranks) and max(ranks.count(2), ranks.count(3)) <= 1


def _start(node: ast.expr | ast.keyword) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _context_fault(node: ast.AST, names: set[str], within: tuple[type, ...]) -> str | None:
    if isinstance(node, ast.Name) and node.id not in names:
        return msg("rule_file.undefined", name=node.id)
    if isinstance(node, ast.Return) and ast.FunctionDef not in within:
        return msg("rule_file.stray_return")
    if isinstance(node, ast.Break | ast.Continue) and within[-1:] != (ast.For,):
        return msg("rule_file.stray_break")
    return None
