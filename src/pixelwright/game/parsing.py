"""Parsing Python source in the server, where several threads may do so at once."""

import ast
import threading
import warnings
from os import PathLike

# Before Python 3.11.8, two parses that overlap raise SystemError. Warning filters are shared too.
_ONE_AT_A_TIME = threading.Lock()


def parse_module(source: str | bytes, path: str | PathLike[str] = "<source>") -> ast.Module:
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        # Some mistakes, such as `return` outside a function, pass the parser.
        compile(source, path, "exec", dont_inherit=True)
        return ast.parse(source, path)


def parse_expression(source: str) -> ast.expr:
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        compile(source.strip(), "<expression>", "eval", dont_inherit=True)
        return ast.parse(source.strip(), mode="eval").body
