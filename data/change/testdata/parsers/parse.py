"""Prints a line for each file: a hash of its syntax tree without docstrings, or "error"."""

import ast
import hashlib
import sys
import warnings
from pathlib import Path

DECLARATIONS = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def digest(path: Path) -> str:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return "error"
    for node in ast.walk(tree):
        if isinstance(node, DECLARATIONS) and ast.get_docstring(node) is not None:
            del node.body[0]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest()


warnings.simplefilter("ignore")
for name in sys.argv[1:]:
    print(digest(Path(name)))
