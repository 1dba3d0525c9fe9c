"""Write docs/api/, a page for each package, from the docstrings of the names that it exports.

The source is read and not imported, so this is quick and loads no torch.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import griffe

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "docs" / "api"
PACKAGES = ("chunk_kg", "evidence_gnn", "kgqa_gnn", "evigraph_common")

_SIGNATURE_WIDTH = 100
_EMPTY = {"list": "[]", "dict": "{}"}
_STARS = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}

Expression = griffe.Expr | str | None


class Page:
    """The reference of one package."""

    def __init__(self, package: griffe.Module) -> None:
        self.package = package
        self.exports = _exports(package)
        self.nested = self._nested_records()

    def text(self) -> str:
        functions = {name: item for name, item in self.exports.items() if item.is_function}
        classes = {name: item for name, item in self.exports.items() if item.is_class}
        blocks = [
            "<!-- Written by tools/api_reference.py: edit the docstrings, and run it again. -->",
            f"# `{self.package.name}`",
            self.package.docstring.value,
            _contents("Function", functions),
            _contents("Class", classes),
            "## Functions",
        ]
        for name, function in functions.items():
            blocks += [f"### `{name}`", *self._function(name, function)]
        blocks.append("## Classes")
        for name, owner in classes.items():
            blocks += self._class(name, owner)
        if self.nested:
            blocks += ["## Nested records", "The names above hold or return these. They are not exported."]
        for name, owner in self.nested.items():
            blocks += [f"### class `{name}`", *_prose(owner), self._field_table(owner)]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def _function(self, name: str, function: griffe.Function) -> Iterator[str]:
        yield self._signature(name, function)
        yield from _prose(function)

    def _class(self, name: str, owner: griffe.Class) -> Iterator[str]:
        yield f"### class `{name}`"
        if name != owner.name:
            yield f"Another name for [`{owner.name}`]({_anchor(owner.name, owner)})."
            return
        if constructor := _constructor(owner):
            yield self._signature(name, constructor)
        yield from _prose(owner)
        if name.endswith("Error"):
            yield f"A subclass of {' and '.join(map(self._linked, owner.bases))}."
        yield self._field_table(owner)
        for method in _members(owner):
            if method.is_function:
                yield f"#### `{name}.{method.name}`"
                yield from self._function(method.name, method)

    def _signature(self, name: str, function: griffe.Function) -> str:
        parts: list[str] = []
        for parameter in function.parameters:
            if parameter.name in ("self", "cls"):
                continue
            is_keyword = parameter.kind is griffe.ParameterKind.keyword_only
            if is_keyword and not any(part.startswith("*") for part in parts):
                parts.append("*")
            part = f"{_STARS.get(parameter.kind, '')}{parameter.name}: {self._spell(parameter.annotation)}"
            has_default = parameter.default is not None and parameter.kind not in _STARS
            parts.append(f"{part} = {self._spell(parameter.default)}" if has_default else part)
        result = "" if function.name == "__init__" else f" -> {self._spell(function.returns)}"
        signature = f"{name}({', '.join(parts)}){result}"
        if len(signature) > _SIGNATURE_WIDTH:
            signature = "\n".join([f"{name}(", *(f"    {part}," for part in parts), f"){result}"])
        labels = [f"@{label}" for label in ("classmethod", "staticmethod") if label in function.labels]
        return "\n".join(["```py", *labels, signature, "```"])  # The tests would run a `python` block.

    def _field_table(self, owner: griffe.Class) -> str:
        meanings = _described_fields(owner)
        rows = []
        for field in _fields(owner):
            default = self._spell(_default_of(field))
            meaning = field.docstring.value if field.docstring else meanings.get(field.name, "")
            rows.append(
                [f"`{field.name}`", self._linked(field.annotation), default and f"`{default}`", meaning]
            )
        return _table(["Field", "Type", "Default", "Meaning"], rows)

    def _linked(self, annotation: Expression) -> str:
        """A type as code, and as a link if this page describes a class in it."""
        if annotation is None:
            return ""
        code = f"`{self._spell(annotation)}`"
        for owner in self._classes_in(annotation):
            if owner in (*self.exports.values(), *self.nested.values()):
                return f"[{code}]({_anchor(owner.name, owner)})"
        return code

    def _spell(self, expression: Expression) -> str:
        """An expression as text, with our constants and type aliases replaced by what they stand for."""
        if not isinstance(expression, griffe.Expr):
            return expression or ""
        if isinstance(expression, griffe.ExprSubscript) and expression.canonical_name == "Annotated":
            return self._spell(expression.slice.elements[0])
        if isinstance(expression, griffe.ExprName | griffe.ExprAttribute):
            target = self._target(expression)
            is_plain = target and target.is_attribute and not isinstance(target.value, griffe.ExprCall)
            return self._spell(target.value) if is_plain else str(expression)
        return "".join(self._spell(part) for part in expression.iterate(flat=False))

    def _target(self, name: griffe.Expr) -> griffe.Object | None:
        """What a name in the source refers to; None if it is another library's."""
        try:
            return _resolved(self.package.modules_collection[name.canonical_path])
        except (KeyError, griffe.AliasResolutionError):
            return None

    def _classes_in(self, annotation: Expression) -> Iterator[griffe.Class]:
        for part in annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ():
            target = self._target(part) if isinstance(part, griffe.ExprName) else None
            if target and target.is_class:
                yield target

    def _nested_records(self) -> dict[str, griffe.Class]:
        """The records that exports hold or return: their fields are keys of JSON results and of settings."""
        nested = {}
        waiting = list(self.exports.values())
        while waiting:
            item = waiting.pop()
            if item.is_class:
                waiting += [member for member in _members(item) if member.is_function or _is_record(item)]
                continue
            for owner in self._classes_in(item.returns if item.is_function else item.annotation):
                if _is_record(owner) and owner not in (*self.exports.values(), *nested.values()):
                    nested[owner.name] = owner
                    waiting.append(owner)
        return dict(sorted(nested.items()))


def _resolved(member: griffe.Object | griffe.Alias) -> griffe.Object:
    return member.final_target if member.is_alias else member


def _exports(package: griffe.Module) -> dict[str, griffe.Object]:
    """A package's `__all__`, which is what its `__init__.pyi` imports from its own modules."""
    exports = {}
    for name in sorted(package.members, key=str.lower):
        member = package.members[name]
        if member.is_alias and member.target_path.startswith(f"{package.name}."):
            item = _resolved(member)
            exports[name] = item.parent[str(item.value)] if item.is_attribute else item
    return exports


def _is_record(owner: griffe.Class) -> bool:
    return any(base.name == "Schema" for base in owner.mro())


def _constructor(owner: griffe.Class) -> griffe.Function | None:
    """The class's own `__init__`. The one that griffe makes up for a dataclass has no line."""
    constructor = owner.members.get("__init__")
    return constructor if constructor and constructor.lineno else None


def _members(owner: griffe.Class) -> list[griffe.Object]:
    members = [_resolved(member) for name, member in owner.all_members.items() if not name.startswith("_")]
    return [member for member in members if member.name != "model_config"]


def _fields(owner: griffe.Class) -> list[griffe.Attribute]:
    """Fields and properties. What a constructor sets counts only if a docstring describes it."""
    described = _described_fields(owner)
    is_record = _is_record(owner) or "dataclass" in owner.labels
    attributes = [member for member in _members(owner) if member.is_attribute]
    return [field for field in attributes if is_record or field.docstring or field.name in described]


def _described_fields(owner: griffe.Class) -> dict[str, str]:
    docstrings = [base.docstring for base in (*reversed(owner.mro()), owner) if base.docstring]
    sections = [section for docstring in docstrings for section in docstring.parsed]
    lists = [section.value for section in sections if section.kind is griffe.DocstringSectionKind.attributes]
    return {entry.name: entry.description for entries in lists for entry in entries}


def _default_of(field: griffe.Attribute) -> Expression:
    if _constructor(field.parent):
        return None  # The value is the constructor's code.
    value = field.value
    if not (isinstance(value, griffe.ExprCall) and value.canonical_name.lower() == "field"):
        return value
    for argument in value.arguments:
        if not isinstance(argument, griffe.ExprKeyword):
            return argument
        if argument.name == "default":
            return argument.value
        if argument.name == "default_factory":
            return _EMPTY.get(str(argument.value), f"{argument.value}()")
    return None


def _prose(item: griffe.Object) -> Iterator[str]:
    """A docstring as Markdown, but for its attributes, which go into the table of fields."""
    for section in item.docstring.parsed if item.docstring else ():
        match section.kind.value:
            case "text":
                yield section.value
            case "parameters":
                yield "\n".join(
                    f"- `{entry.name}`: {_one_line(entry.description)}" for entry in section.value
                )
            case "returns" | "yields":
                yield f"**{section.kind.value.title()}:** {_one_line(section.value[0].description)}"
            case "raises":
                for entry in section.value:
                    yield f"**Raises** `{entry.annotation}`: {_one_line(entry.description)}"
            case "attributes":
                pass
            case other:
                raise ValueError(
                    f"the docstring of {item.path} has a section that is not written out: {other}"
                )


def _contents(title: str, items: dict[str, griffe.Object]) -> str:
    rows = []
    for name, item in items.items():
        if not item.docstring:
            raise ValueError(f"{item.path} has no docstring")
        first_sentence = _one_line(item.docstring.value.partition("\n\n")[0]).partition(". ")[0]
        rows.append([f"[`{name}`]({_anchor(name, item)})", first_sentence.removesuffix(".")])
    return _table([title, "Summary"], rows)


def _anchor(name: str, item: griffe.Object) -> str:
    return f"#class-{name.lower()}" if item.is_class else f"#{name}"


def _table(header: list[str], rows: list[list[str]]) -> str:
    """A Markdown table without its empty columns."""
    filled = [at for at in range(len(header)) if any(row[at] for row in rows)]

    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(_one_line(cell).replace("|", r"\|") for cell in cells) + " |"

    lines = [line(row[at] for at in filled) for row in (header, ["---"] * len(header), *rows)]
    return "\n".join(lines) if rows else ""


def _one_line(text: str) -> str:
    return " ".join(text.split())


def load_pages() -> dict[Path, Page]:
    """Each package's page, by the file that holds it."""
    loader = griffe.GriffeLoader(
        search_paths=sorted(ROOT.glob("packages/*/src")),
        docstring_parser="google",
        docstring_options={"returns_multiple_items": False, "returns_named_value": False, "warnings": False},
        allow_inspection=False,
    )
    packages = [loader.load(name) for name in PACKAGES]
    return {FOLDER / f"{package.name}.md": Page(package) for package in packages}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, page in load_pages().items():
        path.write_text(page.text(), "utf-8")
        print(f"Wrote {path.relative_to(ROOT)}")
