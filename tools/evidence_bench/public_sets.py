"""Public data sets, as a user would have them after `evidence-gnn import`."""

import tempfile

import evidence_gnn


def load_public(source_format, paths):
    with tempfile.TemporaryDirectory() as scratch:
        evidence_gnn.import_dataset(source_format, paths, scratch)
        return evidence_gnn.load_dataset(scratch)
