import ast
import importlib
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
MEMBERS = sorted(path.parent for path in ROOT.glob("packages/*/pyproject.toml"))
SYSTEMS = ["evidence_gnn", "kgqa_gnn", "chunk_kg"]
PACKAGES = ["evigraph_common", *SYSTEMS]
# Parts of a declared library, published under names of their own.
PARTS = {"pydantic-core": "pydantic"}


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def imported_modules(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_distribution_needs_what_its_members_need():
    needs = {line for member in MEMBERS for line in project(member)["dependencies"]}
    assert set(project(ROOT)["dependencies"]) == {line for line in needs if not line.startswith("evigraph")}


@pytest.mark.parametrize("member", MEMBERS, ids=lambda member: member.name)
def test_a_member_declares_exactly_what_it_imports(member):
    providers = packages_distributions()
    modules = set(imported_modules(member / "src")) - {*sys.stdlib_module_names, *PACKAGES, "dgl"}
    imported = {canonicalize_name(providers[module][0]) for module in modules}
    declared = {canonicalize_name(Requirement(line).name) for line in project(member)["dependencies"]}
    extras = project(member).get("optional-dependencies", {}).values()
    declared |= imported & {canonicalize_name(Requirement(line).name) for extra in extras for line in extra}
    assert {PARTS.get(name, name) for name in imported} == {n for n in declared if "evigraph" not in n}


@pytest.mark.parametrize("package", PACKAGES)
def test_every_export_loads_and_is_in_the_reference(package):
    module = importlib.import_module(package)
    page = (ROOT / "docs" / "api" / f"{package}.md").read_text("utf-8")
    described = re.findall(r"^### (?:class )?`(\w+)`$", page.partition("## Nested records")[0], re.MULTILINE)
    assert [name for name in module.__all__ if isinstance(getattr(module, name), type(sys))] == []
    assert sorted(described) == sorted(module.__all__)


@pytest.mark.parametrize("package", SYSTEMS)
def test_help_loads_no_heavy_library(package):
    program = (
        f"import sys; from {package}.cli import main\n"
        "for command in [[], *([name] for name in main.commands)]:\n"
        "    main([*command, '--help'], standalone_mode=False)\n"
        "sys.exit(' '.join({'torch', 'numpy', 'polars'} & set(sys.modules)) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Usage:" in result.stdout
