"""Keeps tools/api.spec, the list of all that users may rely on.

Without arguments, this lists what has left the public surface or changed incompatibly.
With --update, it rewrites the list from the code.
"""

import argparse
import ast
import pkgutil
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

import paddle
from header_declarations import declarations_in
from paddle import commands
from paddle.distributed import environment, launch
from paddle.fluid import _core
from record_fluid_api import signature_of

ROOT = Path(__file__).resolve().parents[1]
SPEC = ROOT / "tools" / "api.spec"
HEADER = ROOT / "paddle/inference/api/paddle_inference_api.h"

# Users import these by name. No __all__ leads to them, since nothing else loads them.
MODULES = ["paddle.distributed.fs_wrapper", "paddle.fluid.layers.utils", "paddle.fluid.op_test"]
# Members of public classes that only Refluid's own modules use.
INTERNAL = re.compile(
    r"""( Place\.backend
    | Job\.of_trainer
    | LayerHelper\.apply
    | BlockDesc\.insert_op
    | OpDesc\.id
    | ProgramDesc\.(pruned|random_seed|replicated|revision|set_test_mode|to_text|without_\w+)
    | WeightedAverage\.(get_config|update)
    | initializer\.[A-Z]\w+\.\w+
    )$""",
    re.VERBOSE,
)
ENVIRONMENT_NAME = re.compile(
    r"""(?:getenv\(|environ\.get\(|environ\[|variable\()"([A-Z]+_[A-Z_]+)"|\b((?:PADDLE|OMPI|SLURM)_\w+)"""
)


def members_of(cls: type) -> set[str]:
    own = [base for base in cls.__mro__ if base.__module__.startswith("paddle")]
    return {name for base in own for name in vars(base) if not name.startswith("_")}


def python_entries(path: str, value: object, seen: set[type]) -> Iterator[str]:
    """Follows __all__ down from a module. A class's members are listed under its first name."""
    yield path + signature_of(value)
    names: set[str] = set()
    if isinstance(value, ModuleType):
        names = set(value.__all__)
        __import__(value.__name__, fromlist=["*"])  # Loads the submodules among them.
    elif isinstance(value, type) and value not in seen:
        seen.add(value)
        names = members_of(value)
    for name in sorted(names):
        if not INTERNAL.search(f"{path}.{name}"):
            yield from python_entries(f"{path}.{name}", getattr(value, name), seen)


def environment_variables() -> set[str]:
    sources = [*ROOT.glob("python/**/*.py"), *ROOT.glob("paddle/**/*.cc")]
    found = [match for file in sources for match in ENVIRONMENT_NAME.finditer(file.read_text())]
    settings = [
        each for each in vars(environment).values() if isinstance(each, environment.Setting)
    ]
    return {match[1] or match[2] for match in found}.union(*(each.names for each in settings))


def command_lines() -> Iterator[str]:
    """Each command with the arguments that it needs, and then with each option."""
    parsers = {"paddle.distributed.launch": launch._parser()}
    for module in pkgutil.iter_modules(commands.__path__):
        parsers[f"paddle {module.name}"] = parser = argparse.ArgumentParser()
        import_module(f"paddle.commands.{module.name}").add_arguments(parser)
    for command, parser in parsers.items():
        positional = [each for each in parser._actions if not each.option_strings]
        yield command + " ARGUMENT" * sum(each.nargs in (None, "+") for each in positional)
        options = [option for action in parser._actions for option in action.option_strings]
        yield from (f"{command} {option}" for option in options if option not in ("-h", "--help"))
    yield import_module("paddle.distributed.launch_ps").__name__


def current_entries() -> list[str]:
    seen: set[type] = set()
    others = {
        "operator": [schema["type"] for schema in _core.operator_schemas()],
        "flag": _core.flag_names(),
        "environment": environment_variables(),
        "command": command_lines(),
        "c++": declarations_in(HEADER),
    }
    return [
        *python_entries("paddle", paddle, seen),
        *(entry for name in MODULES for entry in python_entries(name, import_module(name), seen)),
        *(f"{kind} {name}" for kind, names in others.items() for name in sorted(names)),
    ]


def signatures_by_name(entries: list[str]) -> dict[str, str]:
    """C++ has overloads, so there the parameters are part of the name."""
    parts = [
        (entry, "", "") if entry.startswith("c++") else entry.partition("(") for entry in entries
    ]
    return {name: left + rest for name, left, rest in parts}


def accepts_old_calls(old: str, new: str) -> bool:
    """True if the new signature at most appends parameters that can be left out."""
    if old in (new, ""):
        return True
    if not new.startswith("(" if old == "()" else old[:-1] + ", "):
        return False
    return required_count(new) == required_count(old)


def required_count(signature: str) -> int:
    [function] = ast.parse(f"def f{signature}: ...").body
    assert isinstance(function, ast.FunctionDef)
    arguments = function.args
    positional = len(arguments.posonlyargs) + len(arguments.args) - len(arguments.defaults)
    return positional + arguments.kw_defaults.count(None)


def breaks(promised: list[str], current: list[str]) -> Iterator[str]:
    now = signatures_by_name(current)
    for name, old in signatures_by_name(promised).items():
        if name not in now:
            yield f"{name} is gone"
        elif not accepts_old_calls(old, now[name]):
            yield f"{name} changed from {old} to {now[name]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true")
    if parser.parse_args().update:
        SPEC.write_text("\n".join(current_entries()) + "\n")
    elif found := list(breaks(SPEC.read_text().splitlines(), current_entries())):
        sys.exit(
            "\n".join(
                [*found, "If that is meant, run: .venv/bin/python tools/api_spec.py --update"]
            )
        )


if __name__ == "__main__":
    main()
