"""Parses with Python's parser, then refuses what Python accepts and Starlark does not."""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Collection, Iterator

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
SPELLED |= {"IsNot": "is not", "GeneratorExp": "(x for x in y)", "NamedExpr": ":="}


class Fault(Exception):
    """What is wrong with a rule file, and in which line."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def parse(text: str, predeclared: Collection[str]) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Starlark keeps an unknown escape as it is
            tree = ast.parse(text)
        _check_tokens(text)
    except SyntaxError as error:
        raise Fault(error.msg, error.lineno) from None
    except (ValueError, tokenize.TokenError) as error:
        raise Fault(str(error), 1) from None
    except (RecursionError, MemoryError):
        raise Fault("the file is nested too deeply", 1) from None
    _check_tree(tree, {*predeclared, *bound_names(tree)}, depth=0, line=1, within=())
    return tree


def _check_tokens(text: str) -> None:
    previous = None
    fstrings = 0  # from Python 3.12 on, an f-string is several tokens
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        if not fstrings and (cause := _token_fault(token, kind, previous)):
            raise Fault(cause, token.start[0])
        fstrings += (kind == "FSTRING_START") - (kind == "FSTRING_END")
        if kind not in ("NL", "COMMENT"):
            previous = token


def _token_fault(
    token: tokenize.TokenInfo, kind: str, previous: tokenize.TokenInfo | None
) -> str | None:
    if kind in ("NL", "NEWLINE", "COMMENT", "INDENT", "DEDENT", "ENDMARKER"):
        return None
    same_line = previous and previous.end[0] == token.start[0]
    if "\t" in token.line[previous.end[1] if previous and same_line else 0 : token.start[1]]:
        return "Starlark allows no tabs. Use spaces"
    if kind == "NAME" and not token.string.isascii():
        return f"the name {token.string} is not ASCII. Rename it"
    if kind not in ("STRING", "FSTRING_START"):
        return None
    if previous and tokenize.tok_name[previous.type] in ("STRING", "FSTRING_END"):
        return "two strings stand side by side. Put a comma or a + between them"
    return None if re.match("(f?r?)['\"]", token.string) else "this kind of string is not Starlark"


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
    if cause := _node_fault(node) or _context_fault(node, names, within):
        raise Fault(cause, line)
    if isinstance(node, ast.FunctionDef | ast.Lambda | ast.ListComp | ast.DictComp):
        names = {*names, *bound_names(node)}
    if isinstance(node, ast.FunctionDef | ast.For):
        within = (*within, type(node))
    for child in ast.iter_child_nodes(node):
        _check_tree(child, names, depth + 1, line, within)


def _node_fault(node: ast.AST) -> str | None:
    if not isinstance(node, ALLOWED) or isinstance(node, ast.Is | ast.IsNot | ast.Pow):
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
        case ast.List(elts=items) | ast.Tuple(elts=items) if any(
            isinstance(item, ast.Starred) for item in items
        ):
            return "`*` cannot unpack here. Join lists with +"
        case ast.Dict(keys=keys) if None in keys:
            return "`**` cannot unpack here. Join dicts with |"
    return None


def _context_fault(node: ast.AST, names: set[str], within: tuple[type, ...]) -> str | None:
    if isinstance(node, ast.Name) and node.id not in names:
        return f"{node.id} is not defined"
    if isinstance(node, ast.Return) and ast.FunctionDef not in within:
        return "`return` stands outside a function"
    if isinstance(node, ast.Break | ast.Continue) and within[-1:] != (ast.For,):
        return "`break` or `continue` stands outside a loop"
    return None
