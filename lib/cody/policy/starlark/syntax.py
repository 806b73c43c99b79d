"""Parses with Python's parser, then refuses what Python accepts and Starlark does not."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Collection, Iterator

from cody.policy.starlark.lexemes import Fault, as_python

DEPTH_LIMIT = 100
ALLOWED = (
    *(ast.Module, ast.Expr, ast.Assign, ast.AugAssign, ast.For, ast.If, ast.FunctionDef),
    *(ast.Return, ast.Pass, ast.Break, ast.Continue, ast.arguments, ast.arg, ast.keyword),
    *(ast.Constant, ast.Name, ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.DictComp),
    *(ast.comprehension, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Lambda),
    *(ast.Call, ast.Attribute, ast.Subscript, ast.Slice, ast.Starred, ast.JoinedStr),
    *(ast.FormattedValue, ast.expr_context, ast.operator, ast.unaryop, ast.boolop, ast.cmpop),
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
        raise Fault("the file is nested too deeply", 1) from None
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
        raise Fault(f"this is nested more than {DEPTH_LIMIT} levels deep", line)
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
        return f"`{SPELLED.get(kind, kind.lower())}` is not allowed in a rule file"
    match node:
        case ast.Compare(ops=[_, _, *_]):
            return "comparisons cannot be chained. Use `and`"
        case ast.For(orelse=[_, *_]) | ast.FunctionDef(decorator_list=[_, *_]):
            return "Starlark has no `for ... else` and no decorators"
        case ast.Assign(targets=[_, _, *_]):
            return "assignments cannot be chained"
        case ast.FormattedValue(format_spec=ast.AST()):
            return "an f-string takes no format after a colon"
        case ast.arguments(posonlyargs=[_, *_]):
            return "Starlark has no `/` among parameters"
    return None


def _list_fault(node: ast.AST) -> str | None:
    """In what commas join: items, arguments and tuples."""
    match node:
        case ast.List(elts=items) | ast.Tuple(elts=items) if any(
            isinstance(item, ast.Starred) for item in items
        ):
            return "`*` cannot unpack here. Join lists with +"
        case ast.Dict(keys=keys) if None in keys:
            return "`**` cannot unpack here. Join dicts with |"
        case ast.For(iter=ast.Tuple() as items) if _is_bare(items):
            return "a tuple to loop over needs parentheses"
        case ast.Tuple(elts=[_]) if _is_bare(node):
            return "a comma at the end makes this a tuple. Remove it, or add parentheses"
        case ast.Call() if not _in_order(node):
            return "arguments go in this order: plain ones, named ones, one *args, one **kwargs"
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
        return f"{node.id} is not defined"
    if isinstance(node, ast.Return) and ast.FunctionDef not in within:
        return "`return` stands outside a function"
    if isinstance(node, ast.Break | ast.Continue) and within[-1:] != (ast.For,):
        return "`break` or `continue` stands outside a loop"
    return None
