"""_core.pyi describes the extension that was built."""

import ast
import inspect
from pathlib import Path

from mypy.stubdoc import infer_sig_from_docstring

from paddle.fluid import _core

STUB = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())


def declared(body):
    """The statements that declare each name. A function has one for each overload."""
    names = {}
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.setdefault(node.name, []).append(node)
        elif isinstance(node, ast.AnnAssign):
            names.setdefault(node.target.id, []).append(node)
        elif isinstance(node, ast.Assign):
            names.setdefault(node.targets[0].id, []).append(node)
    return names


def differences(path, body, actual):
    names = declared(body)
    for name in vars(actual).keys() - names.keys():
        if not name.startswith("_"):
            yield f"{path}.{name} is not in the stub"
    for name, nodes in names.items():
        if not hasattr(actual, name):
            if not name.startswith("_") or isinstance(nodes[0], ast.FunctionDef):
                yield f"{path}.{name} is only in the stub"
        elif isinstance(nodes[0], ast.ClassDef):
            yield from differences(f"{path}.{name}", nodes[0].body, getattr(actual, name))
        elif isinstance(nodes[0], ast.FunctionDef) and inspect.isroutine(getattr(actual, name)):
            # pybind11 states each signature in the docstring.
            bound = infer_sig_from_docstring(getattr(actual, name).__doc__, name) or []
            for node in nodes:
                if bound and not any(takes(signature, node.args) for signature in bound):
                    yield f"{path}.{name}({ast.unparse(node.args)}) is not how it was bound"


def takes(signature, stated):
    """Parameters that were bound without a name are arg0, arg1 and so on."""
    names = [each.arg for each in (*stated.posonlyargs, *stated.args, *stated.kwonlyargs)]
    bound = [each.name for each in signature.args if not each.name.startswith("*")]
    defaults = len(stated.defaults) + sum(map(bool, stated.kw_defaults))
    return (
        len(bound) == len(names)
        and all(
            ours == name or ours.removeprefix("arg").isdigit() for ours, name in zip(bound, names)
        )
        and defaults <= sum(each.default for each in signature.args)
    )


def test_the_stub_has_the_names_and_parameters_of_the_extension():
    assert list(differences("_core", STUB.body, _core)) == []


def test_a_wrong_stub_is_noticed():
    wrong = ast.parse("def thread_count(pool): ...\ndef absent(): ...")
    assert set(differences("_core", wrong.body, _core)) > {
        "_core.thread_count(pool) is not how it was bound",
        "_core.absent is only in the stub",
        "_core.Scope is not in the stub",
    }
