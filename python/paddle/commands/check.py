"""List the names and saved operators that a project uses and Refluid lacks."""

import argparse
import ast
import inspect
import warnings
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

import paddle
from paddle.fluid import _core
from paddle.missing import fluid_signatures

_MODELS = ("__model__", ".pdmodel")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a Python file, a saved program, or a folder",
    )


def run(arguments: argparse.Namespace) -> int:
    files = [file for path in arguments.paths for file in _files(path)]
    findings = [finding for file in files for finding in _findings(file)]
    print(*findings, f"Files read: {len(files)}. Problems: {len(findings)}.", sep="\n")
    return int(bool(findings))


@cache
def missing_part(name: str) -> str | None:
    """The shortest start of a dotted name that does not exist. Objects' own members are trusted."""
    value: object = paddle
    path, *parts = name.split(".")
    for part in parts:
        if not (inspect.ismodule(value) or inspect.isclass(value)):
            break
        path += f".{part}"
        try:
            value = getattr(value, part) if hasattr(value, part) else import_module(path)
        except ModuleNotFoundError:
            return path
    return None


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.name.endswith((".py", *_MODELS))
        and file.is_file()
        and "site-packages" not in file.relative_to(path).parts
    ]
    if not files:
        raise ValueError(f"{path} holds no Python files or saved programs.")
    return files


def _findings(file: Path) -> Iterator[str]:
    return _missing_operators(file) if file.name.endswith(_MODELS) else _missing_names(file)


def _missing_operators(file: Path) -> Iterator[str]:
    try:
        for name in _core.read_model_outline(file).missing_operators():
            yield f"{file}: the operator {_core.printable(name)} is not in Refluid"
    except ValueError as error:
        yield f"{file}: {error}"


def _missing_names(file: Path) -> Iterator[str]:
    """One line for the first use of each missing name. The file is parsed, and never run."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About old escapes in strings.
            tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError) as error:
        yield f"{file}:{getattr(error, 'lineno', None) or 1}: not valid Python 3: {error.args[0]}"
        return
    first_lines: dict[str, int] = {}
    for line, name in sorted(_uses(tree)):
        if missing := missing_part(name):
            first_lines.setdefault(missing, line)
    for name, line in first_lines.items():
        remark = "" if name in fluid_signatures() else ", nor public in Fluid 1.8"
        yield f"{file}:{line}: {name} is not in Refluid{remark}"


def _uses(tree: ast.AST) -> Iterator[tuple[int, str]]:
    """Each name under `paddle` that is imported or read, with its line."""
    meanings: dict[str, str] = {}
    for line, alias, name in _imports(tree):
        if name.split(".")[0] == "paddle":
            meanings[alias] = name
            if line:
                yield line, name

    def meaning(node: ast.AST) -> str | None:
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                return meanings.get(name)
            case ast.Attribute(value=owner, attr=name, ctx=ast.Load()):
                start = meaning(owner)
                return start and f"{start}.{name}"
        return None

    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=alias)], value=value) if found := meaning(value):
                meanings.setdefault(alias, found)
    for node in ast.walk(tree):
        if isinstance(node, ast.expr) and (found := meaning(node)):
            yield node.lineno, found


def _imports(tree: ast.AST) -> Iterator[tuple[int | None, str, str]]:
    """Each local name and what it stands for, with the line if the import itself needs that."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                for each in names:
                    yield node.lineno, each.asname or each.name, each.name
                    if each.asname is None and each.name.startswith("paddle."):
                        yield None, "paddle", "paddle"
            case ast.ImportFrom(module=str(module), names=[ast.alias(name="*")], level=0):
                yield node.lineno, "*", module
                bound = set(_bound_names(tree))
                for name in fluid_signatures():
                    parent, _, alias = name.rpartition(".")
                    if parent == module and alias not in bound:
                        yield None, alias, name
            case ast.ImportFrom(module=str(module), names=names, level=0):
                for each in names:
                    yield node.lineno, each.asname or each.name, f"{module}.{each.name}"


def _bound_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case (
                ast.Name(id=name, ctx=ast.Store())
                | ast.arg(arg=name)
                | ast.FunctionDef(name=name)
                | ast.ClassDef(name=name)
            ):
                yield name
