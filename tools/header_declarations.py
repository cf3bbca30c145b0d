"""Lists what a C++ header offers to those who include it, without the parameters' names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cxxheaderparser.simple import ClassScope, NamespaceScope, parse_file
from cxxheaderparser.types import Function


def declarations_in(header: Path) -> Iterator[str]:
    for name, namespace in parse_file(header).namespace.namespaces.items():
        if name != "refluid":  # It has only the types of private members.
            yield from _in_scope(name, namespace)


def _in_scope(path: str, scope: NamespaceScope | ClassScope) -> Iterator[str]:
    yield path
    for enum in _public(scope.enums):
        name = enum.typename.segments[-1].name
        yield from (f"{path}::{name}::{value.name}" for value in enum.values)
    for using in _public(scope.using):
        yield f"{path}::{using.typename.segments[-1].name}"
    for alias in _public(scope.using_alias):
        yield f"{path}::{alias.alias} = {alias.type.format()}"
    for inner in scope.classes:
        if inner.class_decl.access in (None, "public"):
            name = inner.class_decl.typename.segments[-1].format()
            yield from _in_scope(f"{path}::{name}", inner)

    if isinstance(scope, ClassScope):
        yield from (f"{path}::{f.name}: {f.type.format()}" for f in _public(scope.fields))
        yield from (f"{path}::{_signature(m)}" for m in _public(scope.methods) if not m.deleted)
    else:
        yield from (f"{path}::{_signature(function)}" for function in scope.functions)
        for name, namespace in scope.namespaces.items():
            yield from _in_scope(f"{path}::{name}", namespace)


def _public(members: list[Any]) -> list[Any]:
    return [member for member in members if member.access in (None, "public")]


def _signature(function: Function) -> str:
    parameters = ", ".join(
        each.type.format() + (f" = {each.default.format()}" if each.default else "")
        for each in function.parameters
    )
    const = " const" * getattr(function, "const", False)
    result = f" -> {function.return_type.format()}" if function.return_type else ""
    return f"{function.name.format()}({parameters}){const}{result}"
