"""A program in plain words, and the triples behind each of its answers."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kgqa_gnn.data.arrays import Ints, contains, distinct
from kgqa_gnn.programs.program import NO_NODES, Ending, Link, Measure, Part, Program
from kgqa_gnn.programs.reading.quantities import Quantity
from kgqa_gnn.programs.reading.question import ReadQuestion
from kgqa_gnn.programs.running import Runner
from kgqa_gnn.programs.schema.typed_kb import TypedKb
from kgqa_gnn.programs.schema.values import Sort

Path = list[int]

_MOST_COUNTED_SHOWN = 50
_ENDINGS: dict[Ending, str] = {
    "set": "",
    "count": ", and count them",
    "sum": ", and add them up",
    "mean": ", and take their average",
    "whether": ", and say whether any is left",
}
_JOINS = {"and": "keep those also found by", "or": "add those found by", "minus": "drop those found by"}
_ENDS = {"number": ("smallest", "largest"), "time": ("earliest", "latest")}
_TESTS = {
    ("beyond", "number"): ("below", "above"),
    ("from", "number"): ("at most", "at least"),
    ("beyond", "time"): ("before", "after"),
    ("from", "time"): ("no later than", "no earlier than"),
}


def step_in_words(relation: str, backward: bool) -> str:
    return f'"{relation}"{" backwards" * backward}'


class Explainer:
    """Explains the programs of one question."""

    def __init__(self, question: ReadQuestion) -> None:
        self._question = question
        self._kb: TypedKb = question.lexicon.kb
        self._runner = Runner(self._kb, budget=math.inf)  # It only repeats what the search could afford.

    def in_words(self, program: Program) -> str:
        return self._words(program.part) + _ENDINGS[program.ending]

    def _words(self, part: Part) -> str:
        kind = self._kb.class_name(part.kinds)
        inner = [self._words(given) for given in part.inputs]
        if part.operation == "entity":
            names = " and ".join(dict.fromkeys(self._kb.names.gather(part.nodes[:5])))
            return f"take {names}" + (f" ({kind})" if kind else "")
        if part.operation == "class":
            examples = ", ".join(self._kb.names.gather(part.nodes[:2]))
            return f"take every {kind}" if kind else f"take everything like {examples}"
        if part.link and part.operation == "flag":
            return f"take everything whose {self._step(part.link)} is true"
        if part.link:
            others = ", leaving out the start" * bool(part.excluded)
            return f"{inner[0] if inner else 'from everything'}, follow {self._step(part.link)}{others}"
        if part.measure:
            return f"{inner[0]}, keep {self._selection(part, inner[1:])}"
        return f"{inner[0]}, {_JOINS[part.operation]} [{inner[1]}]"

    def _step(self, link: Link) -> str:
        kind = self._kb.class_name(link.kinds) if link.noun else None
        step = step_in_words(self._kb.relation_names[link.step // 2], bool(link.step % 2))
        return f"{step} to each {kind}" if kind else step

    def _selection(self, part: Part, others: Sequence[str]) -> str:
        assert part.measure
        assert part.cue
        cue, value = part.cue, self._measure(part.measure)
        sort, relation = self._runner.scale_of(part)
        upward, scale = cue.sign(sort, relation) > 0, "number" if sort == "number" else "time"
        if part.operation == "extreme":
            end = f"{_ENDS[scale][upward]} {value}"
            first, last = cue.places
            if last == 1:
                return f"those with the {end}"
            return f"the first {last} by {end}" if first == 1 else f"number {first} by {end}"
        stated = [self._quantity(quantity, sort, relation) for quantity in cue.quantities]
        bound = " and ".join(stated) or f"that of [{others[0]}]"
        if cue.test == "equal":
            return f"those whose {value} is {bound}"
        test = "between" if cue.test == "between" else _TESTS[cue.test, scale][upward]
        return f"those whose {value} is {test} {bound}"

    def _measure(self, measure: Measure) -> str:
        value = self._step(measure.link) if measure.link else "value"
        if measure.via is None:
            return value
        along = f"along {self._step(measure.via)}"
        if measure.how == "count":
            return f"count {along} and then {value}" if measure.link else f"count {along}"
        return f"{'total' if measure.how == 'sum' else 'average'} {value} {along}"

    def _quantity(self, quantity: Quantity, sort: Sort, relation: str) -> str:
        """As the question says it, with its unit where that is not the relation's."""
        is_converted = abs(quantity.bounds(sort, relation)[0] - quantity.low) > 1e-6
        text = self._question.quote(quantity.words)
        return f"{text} {quantity.unit}".strip() if is_converted else text

    def unread_values(self, program: Program) -> Ints:
        """The values that a comparison, an extreme, a sum or a mean had to leave out, such as "about 900"."""
        values = [program.part.nodes if program.ending in ("sum", "mean") else NO_NODES]
        for part in program.part.walk():
            if part.measure and part.measure.how != "count":
                values += [self._runner.reach(given.nodes, part.measure)[1] for given in part.inputs]
        nodes = np.concatenate(values)
        return distinct(nodes[np.isnan(self._kb.values.numbers[nodes])])

    def paths_of_value(self, program: Program) -> list[Path]:
        """The triples behind a count, a sum, a yes or a no: the members', or else what holds instead."""
        part = program.part
        if program.ending in ("sum", "mean") and part.link:
            return list(self._of_summands(part, part.link))
        if len(part.nodes):
            return self._of_members(part)
        if part.measure:
            parts = [(given, node) for given in part.inputs for node in given.nodes[:3].tolist()]
            return [path for given, node in parts for path in self._measured(part, [[]], node)]
        sides = [given for given in part.inputs if given.operation != "class"]
        return [path for side in sides for path in self._of_members(side)] or self._around_names(program)

    def _around_names(self, program: Program) -> list[Path]:
        """What the KB does say of the question's names, by the program's relations."""
        names = [node for part in program.part.walk() if part.mention for node in part.nodes.tolist()]
        steps = [2 * relation + backward for relation in sorted(program.relations) for backward in (0, 1)]
        rows = dict.fromkeys(row for node in names for step in steps for row in self._rows(node, step))
        return [[row] for row in list(rows)[:_MOST_COUNTED_SHOWN]]

    def _of_summands(self, hop: Part, link: Link) -> Iterator[Path]:
        for node in self._runner.sources_of(hop)[:_MOST_COUNTED_SHOWN].tolist():
            way = next(self.paths(hop.inputs[0], node, 1), []) if hop.inputs else []
            for row, _ in self._edges(node, link):
                yield [*way, row]

    def _of_members(self, part: Part) -> list[Path]:
        members = part.nodes[:_MOST_COUNTED_SHOWN].tolist()
        return [path for node in members for path in self.paths(part, node, 1) if path]

    def paths(self, part: Part, node: int, most: int) -> Iterator[Path]:
        """The rows that put `node` into a part's result: up to `most` paths for each of its conditions."""
        if part.operation == "entity":
            yield []
        elif part.operation == "class":
            relations = self._kb.vocabulary.class_relations
            yield [row for relation in relations for row in self._rows(node, 2 * relation)][:1]
        elif part.link and part.operation == "flag":
            yield self._rows(node, part.link.step)[:1]
        elif part.link:
            yield from self._arrivals(part, part.link, node, most)
        elif part.measure:
            yield from self._measured(part, list(self.paths(part.inputs[0], node, most)), node)
        else:
            for given in part.inputs:
                if contains(given.nodes, np.array([node]))[0]:
                    yield from self.paths(given, node, most)

    def _arrivals(self, part: Part, link: Link, node: int, most: int) -> Iterator[Path]:
        edges = self._kb.edges(self._kb.back(link.step))
        taken: Ints = edges.leaving(np.array([node]))[0]
        if part.inputs:
            taken = taken[contains(part.inputs[0].nodes, edges.targets[taken])]
        for edge in taken[:most].tolist():
            source, row = int(edges.targets[edge]), int(edges.rows[edge])
            # Of two triples that say the same, show the one that reads onward.
            if self._kb.mutual[link.step // 2]:
                onward = self._edges(source, link._replace(noun=None))
                row = next(own for own, target in onward if target == node)
            earlier = self.paths(part.inputs[0], source, 1) if part.inputs else [[]]
            yield from (path if row in path else [*path, row] for path in earlier)

    def _measured(self, part: Part, paths: list[Path], node: int) -> Iterator[Path]:
        assert part.measure
        link, via = part.measure.link, part.measure.via
        if via is None:
            rows = self._rows(node, link.step) if link else []
            yield from ([*path, *rows] for path in paths)
            return
        yield from paths
        for row, target in self._edges(node, via)[:_MOST_COUNTED_SHOWN]:
            yield [row, *(self._rows(target, link.step) if link else [])]

    def _edges(self, node: int, link: Link) -> list[tuple[int, int]]:
        """The row and the target of each edge that a link takes from a node."""
        edges = self._kb.edges(link.step)
        taken, _ = edges.leaving(np.array([node]))
        if link.noun:
            taken = taken[self._kb.within(edges.targets[taken], link.kinds)]
        return list(zip(edges.rows[taken].tolist(), edges.targets[taken].tolist(), strict=True))

    def _rows(self, node: int, step: int) -> Path:
        edges = self._kb.edges(step)
        rows: Path = edges.rows[edges.leaving(np.array([node]))[0]].tolist()
        return rows
