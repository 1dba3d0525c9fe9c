from dataclasses import replace

import numpy as np

from evidence_gnn import suggest
from evidence_gnn.cli import main
from evidence_gnn.data.dataset import Dataset, Posts

LAW = "This Agreement shall be governed by the laws of the State of New York."
INSURANCE = "The Supplier shall maintain general liability insurance of at least one million dollars."
FILLER = ["The parties met in May.", "Notices go to the address above.", "Headings are for convenience."]


def test_it_prefers_what_the_labels_lack_and_names_each_text_once():
    posts = {
        "labelled": [LAW, *FILLER],
        "nothing": FILLER,
        "known": [*FILLER, LAW],
        "new": [INSURANCE, *FILLER],
        "twin": [INSURANCE, *FILLER],
        "empty": [],
        "copy of labelled": [LAW, *FILLER],
    }
    criteria = {
        "law": "The agreement is governed by a state's law.",
        "cover": "A party must maintain insurance.",
    }
    dataset = Dataset.unlabelled(Posts.from_sentences(posts, list(posts.values())), criteria)
    dataset = replace(dataset.with_labels([[0]] + [[]] * 13), reviewed=dataset.post == 0)
    first, *rest = suggest(dataset, None)
    assert first.post_id in ("new", "twin")
    assert first.criteria == ["cover"]
    assert {suggestion.post_id for suggestion in rest} == {"nothing", "known"}
    assert first.gain > 3 * rest[0].gain
    assert suggest(replace(dataset, reviewed=np.ones(14, bool))) == []


def test_the_command_lists_the_unreviewed_documents(contracts, run_cli):
    listed = run_cli(main, "suggest", contracts, "--json").value
    assert {row["post_id"] for row in listed} == {
        "contracts/ivel-robotics.md",
        "contracts/juniper-media.html",
    }
    assert listed[0]["post_id"] in run_cli(main, "suggest", contracts, "--limit", 1).stdout
