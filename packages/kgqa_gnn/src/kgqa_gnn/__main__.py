"""For `torchrun -m kgqa_gnn train ...`."""

from kgqa_gnn.cli import main

main(prog_name="kgqa-gnn")
