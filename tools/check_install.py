"""Install the project as a user would, outside the checkout, and run the quickstart with that install."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from quickstart import ROOT, run_steps

SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def run(*command: str | Path, folder: Path, **variables: str) -> None:
    print("$", *command, flush=True)
    subprocess.run(command, cwd=folder, env=os.environ | variables, check=True)


def requirement(source: str, folder: Path) -> str:
    if source == "git":
        return f"git+{ROOT.as_uri()}"
    run("uv", "build", "--quiet", "--wheel", "--out-dir", folder, ROOT, folder=folder)
    return str(next(folder.glob("*.whl")))


def install(package: str, installer: str, folder: Path) -> Path:
    """Returns the folder with the three commands."""
    scripts = folder / "env" / SCRIPTS
    if installer == "uv-tool":
        homes = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(scripts)}
        run("uv", "tool", "install", "--quiet", "--python", sys.executable, package, folder=folder, **homes)
    elif installer == "pip":
        run(sys.executable, "-m", "venv", "env", folder=folder)
        run(scripts / "pip", "install", "--quiet", package, folder=folder)
    else:
        run("uv", "venv", "--quiet", "--python", sys.executable, "env", folder=folder)
        run("uv", "pip", "install", "--quiet", "--python", "env", package, folder=folder)
    return scripts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", choices=["wheel", "git"], default="wheel", help="git: the last commit")
    parser.add_argument("--installer", choices=["uv", "pip", "uv-tool"], default="uv")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scripts = install(requirement(arguments.source, folder), arguments.installer, folder)
        os.environ["EVIGRAPH_CACHE"] = str(folder / "cache")
        run_steps(scripts, folder)


if __name__ == "__main__":
    main()
