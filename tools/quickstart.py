"""Run the three systems on examples/, printing each command. What they write goes to out/quickstart/."""

import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Step(NamedTuple):
    title: str
    command: str
    shows: str = ""
    """A working install prints this."""


STEPS = [
    Step(
        "Ask a folder of documents. The two hops lie in different files.",
        "chunk-kg ask --docs examples/reports --store reports.db"
        ' "Who sued the company that Norvik acquired?"',
        "Carver Foods sued Halden Steel",
    ),
    Step(
        "Where the documents do not say, it says so.",
        'chunk-kg ask --store reports.db "Who acquired Pellam Ports?"',
        "The documents do not say",
    ),
    Step(
        "Every fact of the graph has its quote.",
        "chunk-kg query objects GOT_SUED --store reports.db",
        "Orlane Robotics",
    ),
    Step("Look at the graph.", "chunk-kg explore --store reports.db --out explorer.html"),
    Step(
        "Find a checklist's clauses in a contract, with no training.",
        "evidence-gnn find examples/evidence/contracts/dunmere-energy.md"
        " --criteria examples/evidence/checklist.csv",
        "must destroy",
    ),
    Step(
        "Learn to answer over your own triples: prepare, train and ask.",
        "kgqa-gnn prepare --kb examples/kgqa/kb.txt --train examples/kgqa/train.txt"
        " --test examples/kgqa/test.txt --hops 2 --retriever pagerank --out firms",
    ),
    Step("", "kgqa-gnn train firms --out firms-model"),
    Step(
        "",
        "kgqa-gnn ask firms-model --kb examples/kgqa/kb.txt"
        ' "Who founded the company that Norvik Shipping acquired?"',
        "Mira Lindqvar",
    ),
]


def run_steps(scripts: Path, folder: Path) -> None:
    """Run the commands that are installed in `scripts`, with `folder` as their working folder."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    for step in STEPS:
        print(f"\n# {step.title}\n$" if step.title else "$", step.command, flush=True)
        program, *arguments = shlex.split(step.command)
        result = subprocess.run(
            [scripts / program, *arguments], cwd=folder, stdout=subprocess.PIPE, text=True
        )
        print(result.stdout, end="", flush=True)
        if result.returncode:
            sys.exit(result.returncode)
        if step.shows not in result.stdout:
            sys.exit(f"That command should have printed {step.shows!r}.")


if __name__ == "__main__":
    out = ROOT / "out" / "quickstart"
    shutil.rmtree(out, ignore_errors=True)
    print("The first run downloads about 1.1 GB of models.")
    run_steps(Path(sysconfig.get_path("scripts")), out)
    print(f"\nOpen {out / 'explorer.html'} in a browser.")
