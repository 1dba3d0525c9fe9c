"""Typed facts against FIRE's and CORE's labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from chunk_kg import Extraction, Passage
from chunk_kg.records.extraction import ExtractedFact, Extractor
from evigraph_common.progress import track
from fact_bench.labels import CORE_TYPES, FIRE_TYPES, Row, fire_triples, is_name, read_rows

Figures = dict[str, float]
Triple = tuple[str, str, str]

NOBODY = "nobody"
"""Stands for the object of a fact that has none."""

_DEALS = ("ACQUIRED", "PARTNERED")


def extract_rows(rows: Sequence[Row], extractor: Extractor) -> list[Extraction]:
    """Each row alone, as `chunk-kg extract` takes it."""
    passages = [Passage(content=row["text"], header_path=row.get("header_path", "")) for row in rows]
    return [extractor.extract([passage])[0] for passage in track(passages, "Extracting")]


def same_name(one: str, other: str) -> bool:
    """Labels differ on whether a name includes its legal form, its abbreviation or a "Mr."."""
    one, other = (re.sub(r"^(?:mrs?|ms|dr)\b|\W", "", name.casefold()) for name in (one, other))
    return one == other or (bool(one and other) and (one in other or other in one))


class Tally:
    """Counts by type. A gold triple is matched once, so a second spelling of it counts as wrong."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()

    def add(self, found: Iterable[Triple], gold: Iterable[Triple]) -> None:
        left = list(dict.fromkeys(gold))
        for _, type_, object_ in left:
            self.counts[type_, "gold"] += 1
            self.counts[type_, "named"] += is_name(object_) or object_ == NOBODY
        for triple in dict.fromkeys(found):
            self.counts[triple[1], "found"] += 1
            if match := next((other for other in left if all(map(same_name, triple, other))), None):
                left.remove(match)
                self.counts[triple[1], "right"] += 1

    def figures(self, name: str, types: Iterable[str]) -> Figures:
        gold, named, found, right = (
            sum(self.counts[type_, count] for type_ in types) for count in ("gold", "named", "found", "right")
        )
        figures = {
            "gold": gold,
            "found": found,
            "precision": right / max(found, 1),
            "recall": right / max(gold, 1),
            "f1": 2 * right / max(found + gold, 1),
        }
        if named < gold:
            figures["recall_of_named"] = min(right / max(named, 1), 1)
        return {f"{name}_{figure}": value for figure, value in figures.items()}

    def by_type(self, types: Sequence[str]) -> Figures:
        figures = self.figures("standing", [type_ for type_ in types if type_ not in _DEALS])
        for type_ in dict.fromkeys(types):
            figures |= self.figures(type_, [type_])
        return figures


def _triples(facts: Iterable[ExtractedFact]) -> list[Triple]:
    return [(fact.subject, fact.type, fact.object) for fact in facts if fact.subject and fact.object]


def score_fire(data: Path, extractor: Extractor) -> Figures:
    """Whole sentences are labelled, so every fact of these types counts. Dates are those of acquisitions."""
    rows, tally = read_rows(data / "fire" / "dev.jsonl.gz"), Tally()
    dated = []
    for row, found in zip(rows, extract_rows(rows, extractor), strict=True):
        gold = [(subject["text"], type_, object_["text"]) for subject, type_, object_ in fire_triples(row)]
        tally.add(_triples(found.facts), gold)
        dated += _dates_found(row, found)
    figures = tally.by_type([type_ for type_, _ in FIRE_TYPES.values()])
    return figures | {"dated_events": len(dated), "with_that_year": sum(dated) / max(len(dated), 1)}


def _dates_found(row: Row, found: Extraction) -> list[bool]:
    """For each deal whose sentence FIRE gives an action in a year, whether its date is in such a year."""
    dates = [row["entities"][r["tail"]]["text"] for r in row["relations"] if r["type"] == "Actionin"]
    years = {year for date in dates for year in re.findall(r"(?:19|20)\d\d", date)}
    deals = [fact for fact in found.facts if fact.type in ("ACQUIRED", "DIVESTED", "INVESTED")]
    return [(fact.event_date or "")[:4] in years for fact in deals if years]


def score_core(data: Path, extractor: Extractor) -> Figures:
    """One pair of a passage is labelled, so only facts between those two count. Both must be names."""
    rows = read_rows(data / "core" / "dev.jsonl.gz")
    rows = [row for row in rows if is_name(row["head"]["text"]) and is_name(row["tail"]["text"])]
    tally = Tally()
    for row, found in zip(rows, extract_rows(rows, extractor), strict=True):
        head, tail = row["head"]["text"], row["tail"]["text"]
        type_, forwards = CORE_TYPES.get(row["relation"], ("", True))
        own = []
        for subject, name, object_ in _triples(found.facts):
            # CORE has one label for having bought shares and for holding them.
            name = "OWNS_STAKE" if name == "INVESTED" else name
            if same_name(subject, head) and same_name(object_, tail):
                own.append((head, name, tail))
            elif same_name(subject, tail) and same_name(object_, head):
                own.append(
                    (head, name, tail) if name in ("PARTNERED", "COMPETES_WITH") else (tail, name, head)
                )
        tally.add(own, [(head, type_, tail) if forwards else (tail, type_, head)] if type_ else [])
    return tally.by_type([*dict.fromkeys(type_ for type_, _ in CORE_TYPES.values())])
