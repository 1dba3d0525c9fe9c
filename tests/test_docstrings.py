"""Every public name says what it is for, what it takes and what it gives."""

import inspect
import re

import pytest

from public_surface import PACKAGES, arguments, public_methods, public_names


def section(docstring, *titles):
    """The text under the Google-style headings `titles`."""
    return "".join(
        re.findall(rf"^(?:{'|'.join(titles)}):\n((?:(?: .*)?\n)*)", docstring + "\n", re.MULTILINE)
    )


def unnamed_arguments(function, docstring):
    listed = section(docstring, "Args", "Attributes")
    names = [argument.name for argument in arguments(function)]
    return [name for name in names if not re.search(rf"^ +\**{name}:", listed, re.MULTILINE)]


def function_faults(name, function):
    docstring = inspect.getdoc(function)
    if not docstring:
        yield f"{name} has no docstring"
    elif callable(function):  # A property needs its summary alone.
        for argument in unnamed_arguments(function, docstring):
            yield f"{name} does not describe {argument}"
        gives_result = inspect.signature(function).return_annotation not in (None, "None")
        if gives_result and not section(docstring, "Returns", "Yields"):
            yield f"{name} does not describe its result"


def class_faults(name, owner):
    docstring = inspect.cleandoc(owner.__doc__ or "")
    # Dataclasses and named tuples make a docstring of their signature.
    if not docstring or docstring.startswith(f"{owner.__name__}("):
        yield f"{name} has no docstring"
    constructor = vars(owner).get("__init__")
    is_handwritten = inspect.isfunction(constructor) and constructor.__code__.co_filename.endswith(".py")
    if is_handwritten:
        for argument in unnamed_arguments(constructor, f"{docstring}\n{inspect.getdoc(constructor)}"):
            yield f"{name} does not describe {argument}"
    for method_name, method in public_methods(owner):
        if not method_name.startswith("_"):
            yield from function_faults(f"{name}.{method_name}", method)


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_describes_its_arguments_and_result(package):
    faults = []
    for name, value in public_names():
        if name.startswith(f"{package}."):
            faults += class_faults(name, value) if inspect.isclass(value) else function_faults(name, value)
    assert not faults, "\n".join(faults)
