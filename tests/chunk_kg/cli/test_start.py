import subprocess
import sys

from support.graph_stores import flags

PROGRAM = """
import sys
from chunk_kg.cli import main, run

def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise SystemExit("went online")

def report(*_, **__):
    heavy = {"sentence_transformers", "sklearn", "torch", "torch_geometric"}
    print("loaded:", sorted(heavy & set(sys.modules)))

sys.addaudithook(refuse)
main.result_callback()(report)
run()
"""


def chunk_kg(*arguments):
    return subprocess.run([sys.executable, "-c", PROGRAM, *arguments], capture_output=True, text=True)


def test_a_question_loads_no_library_that_it_does_not_need(answerer, tmp_path, monkeypatch):
    answerer.ask(question := "Who acquired Halden Steel?")  # The models are then on this machine.
    monkeypatch.setenv("EVIGRAPH_CACHE", str(tmp_path))
    result = chunk_kg("ask", question, *flags(answerer.graph))
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("Answer: Norvik Shipping") and result.stdout.endswith(
        "loaded: ['torch']\n"
    )


def test_the_program_ends_with_its_commands_status(tmp_path):
    result = chunk_kg("stats", "--store", str(tmp_path / "missing.db"))
    assert result.returncode == 2 and "no such store" in result.stderr
