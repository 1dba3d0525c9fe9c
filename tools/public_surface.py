"""Print what programs may rely on, one fact a line: names, arguments, members, commands and flags.

At a release, add its output to tests/released_surface.txt. No line is ever taken out of that file.
"""

import dataclasses
import inspect
import pkgutil
import typing
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from typing import Any

import click
from pydantic import BaseModel

PACKAGES = ("evigraph_common", "evidence_gnn", "kgqa_gnn", "chunk_kg")
COMMANDS = {"evidence-gnn": "evidence_gnn.cli", "kgqa-gnn": "kgqa_gnn.cli", "chunk-kg": "chunk_kg.cli"}
# Names that users are shown under a submodule's path.
SUBMODULE_NAMES = (
    "evidence_gnn.config.GraphConstructionConfig",
    "evidence_gnn.graphs.builder.GraphBuilder",
    "evidence_gnn.graphs.features.assert_no_leakage",
    "evigraph_common.documents.read_document",
)
REQUIRES = " requires "

_PROTOCOL_METHODS = ("__call__", "__contains__", "__enter__", "__getitem__", "__iter__", "__len__")
_METHOD_TYPES = (classmethod, staticmethod, property, cached_property)


def public_names() -> Iterator[tuple[str, Any]]:
    """Each package's exports, as `(dotted name, object)`."""
    for package in PACKAGES:
        module = import_module(package)
        for name in module.__all__:
            yield f"{package}.{name}", getattr(module, name)


def public_methods(owner: type) -> Iterator[tuple[str, Any]]:
    """A class's methods and properties, without those that it inherits from a library."""
    for name in dir(owner):
        if name.startswith("_") and name not in _PROTOCOL_METHODS:
            continue
        home = next((base for base in owner.__mro__ if name in vars(base)), object)
        member = vars(home).get(name)
        if _is_ours(home) and (inspect.isfunction(member) or isinstance(member, _METHOD_TYPES)):
            yield name, getattr(owner, name)


def arguments(function: Any) -> list[inspect.Parameter]:
    """The arguments of a function or a class, without `self`."""
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # A class with a built-in constructor, such as an exception.
        return []
    return [parameter for name, parameter in parameters.items() if name != "self"]


def _is_ours(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in PACKAGES


def _describe_arguments(name: str, function: Any) -> Iterator[str]:
    for position, argument in enumerate(arguments(function)):
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            yield f"{name} takes any {argument.kind.description}"
            continue
        by_position = argument.kind is not argument.KEYWORD_ONLY
        yield f"{name} takes {argument.name}"
        if by_position:
            yield f"{name} takes {argument.name} at {position}"
        if argument.default is argument.empty:
            yield f"{name}{REQUIRES}{argument.name}"


def _records_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if typing.get_origin(annotation) is None and inspect.isclass(annotation):
        if issubclass(annotation, BaseModel):
            yield annotation
    else:
        for part in typing.get_args(annotation):
            yield from _records_in(part)


def _describe_fields(name: str, owner: type, parents: tuple[type, ...] = ()) -> Iterator[str]:
    """Nested records are followed, since their fields are keys of JSON results and of settings files."""
    if issubclass(owner, BaseModel):
        for field, details in owner.model_fields.items():
            yield f"{name}.{field}"
            for record in _records_in(details.annotation):
                if record not in parents:
                    yield from _describe_fields(f"{name}.{field}", record, (*parents, owner))
    elif dataclasses.is_dataclass(owner):
        for field in dataclasses.fields(owner):
            if not field.name.startswith("_"):
                yield f"{name}.{field.name}"
    else:
        for field in getattr(owner, "_fields", ()):
            yield f"{name}.{field}"


def _describe(name: str, value: Any) -> Iterator[str]:
    yield name
    if inspect.isclass(value):
        if issubclass(value, BaseModel):
            value.model_rebuild()  # Records are built on first use, and have no signature until then.
        yield from _describe_fields(name, value)
        for method_name, method in public_methods(value):
            yield from _describe(f"{name}.{method_name}", method)
    if callable(value):
        yield from _describe_arguments(name, value)


def _describe_command(name: str, command: click.Command) -> Iterator[str]:
    yield name
    positional = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for parameter in command.params:
        if parameter in positional:
            spellings = [f"argument {positional.index(parameter)}"]
        else:
            spellings = [*parameter.opts, *parameter.secondary_opts]
        for spelling in spellings:
            yield f"{name} takes {spelling}"
            for choice in getattr(parameter.type, "choices", ()):
                yield f"{name} takes {spelling} {choice}"
        if parameter.required:
            yield f"{name}{REQUIRES}{spellings[0]}"
    if isinstance(command, click.Group):
        for subname, subcommand in command.commands.items():
            yield from _describe_command(f"{name} {subname}", subcommand)


def surface() -> set[str]:
    """The lines that describe the installed packages."""
    lines = set()
    for name, value in public_names():
        lines.update(_describe(name, value))
    for name in SUBMODULE_NAMES:
        lines.update(_describe(name, pkgutil.resolve_name(name)))
    for name, module in COMMANDS.items():
        lines.update(_describe_command(name, import_module(module).main))
    return lines


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
