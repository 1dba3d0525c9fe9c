import pytest

from evidence_gnn import load_dataset
from evidence_gnn.cli import main
from support.evidence_data import write_tables

LAW = "This Agreement is governed by the laws of Norway, whose courts alone may hear any dispute under it."
TEXT = f"Alder sells nails.\n\n{LAW}\n\nAlder ships them.\n\n{LAW}"
CLAUSES = {"Parties": [{"text": "Alder", "start": 0}], "Law": [{"text": LAW, "start": 20}], "Audit": []}
CONTRACT = {"name": "nails", "text": TEXT, "clauses": CLAUSES}
CRITERIA = "criterion_id,text\nParties,Who signs.\nLaw,A law governs.\nAudit,Books are open."


def test_a_clause_is_gold_wherever_it_stands_and_a_name_only_where_it_was_marked(tmp_path, run_cli):
    source = write_tables(tmp_path / "cuad", contracts=[CONTRACT], criteria=CRITERIA)
    run_cli(main, "import", "cuad", source, "--out", tmp_path / "data")
    dataset = load_dataset(tmp_path / "data")
    assert dataset.gold_sids() == [[0], [1, 3], []]
    assert (dataset.criteria[1], dataset.posts.offsets[1]) == ("A law governs.", 20)


@pytest.mark.parametrize(
    ("contracts", "message"),
    [
        ([CONTRACT, CONTRACT], "line 2: repeats the contract 'nails'"),
        ([CONTRACT | {"text": f" {TEXT}"}], "line 1: has a clause of 'Parties' that is not at its start"),
        ([CONTRACT | {"clauses": {"Fees": []}}], "criteria.csv: has no criterion_id 'Fees'"),
        ([{"name": "nails"}], "line 1: text"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, run_cli, contracts, message):
    source = write_tables(tmp_path / "cuad", contracts=contracts, criteria=CRITERIA)
    assert message in run_cli(main, "import", "cuad", source, "--out", tmp_path / "data", status=2).stderr
