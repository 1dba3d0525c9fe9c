"""Running a program's parts on a KB, within a budget."""

import numpy as np

from kgqa_gnn.data.arrays import Flags, Floats, Ints, contains, distinct, run_starts
from kgqa_gnn.programs.program import NO_NODES, Ending, Link, Measure, Part
from kgqa_gnn.programs.reading.cues import Cue
from kgqa_gnn.programs.schema.typed_kb import TypedKb
from kgqa_gnn.programs.schema.values import TRUE_WORDS, Sort, write_number

_ALWAYS_AFFORDED = 5_000


class OverBudgetError(Exception):
    """A part would visit more nodes and edges than one question may."""


class Runner:
    """Runs the parts of one question's programs. `complete` is False once one was given up as too large."""

    def __init__(self, kb: TypedKb, budget: float) -> None:
        self.kb = kb
        self.complete = True
        self._left = budget
        self._hops: dict[tuple[int, int, int], Ints] = {}

    def run(self, part: Part) -> Ints:
        """The nodes of a part whose inputs have run."""
        sets = [given.nodes for given in part.inputs]
        match part.operation:
            case "entity":
                assert part.mention
                return part.mention.nodes
            case "class":
                members = self.kb.members(part.kinds)
                self._spend(len(members) // 4)
                return members
            case "flag":
                return self._flagged(part)
            case "hop":
                return self._hop(part)
            case "and":
                smaller, larger = sorted(sets, key=len)
                return smaller[contains(larger, smaller)]
            case "or":
                return distinct(np.concatenate(sets))
            case "minus":
                self._spend(len(sets[0]))
                return sets[0][~contains(sets[1], sets[0])]
            case "compare" | "extreme":
                return self._select(part)

    def finish(self, part: Part, ending: Ending) -> str | None:
        """The count, sum, mean, yes or no. None for a set, and for the sum or mean of nothing."""
        if ending == "count":
            return str(len(part.nodes))
        if ending == "whether":
            return "yes" if len(part.nodes) else "no"
        if ending == "set" or not len(part.nodes):
            return None
        assert part.link
        # Each entity's value counts, even where two have the same.
        _, values = self.follow(self.sources_of(part), part.link)
        numbers = self.kb.values.numbers[values]
        numbers = numbers[~np.isnan(numbers)]
        if not len(numbers):
            return None
        return write_number(float(numbers.sum() if ending == "sum" else numbers.mean()))

    def sources_of(self, hop: Part) -> Ints:
        assert hop.link
        return hop.inputs[0].nodes if hop.inputs else distinct(self.kb.edges(hop.link.step).sources)

    def follow(self, nodes: Ints, link: Link) -> tuple[Ints, Ints]:
        """For each edge that leaves `nodes`: its source's position in them, and its target."""
        edges = self.kb.edges(link.step)
        self._spend(len(nodes))
        taken, owners = edges.leaving(nodes)
        self._spend(len(taken))
        targets = edges.targets[taken]
        if link.noun is None:
            return owners, targets
        kept = self.kb.within(targets, link.kinds)
        return owners[kept], targets[kept]

    def reach(self, nodes: Ints, measure: Measure) -> tuple[Ints, Ints]:
        """What a measure counts or reads: positions in `nodes`, each with a node that it leads to."""
        owners, reached = self.follow(nodes, measure.via) if measure.via else (np.arange(len(nodes)), nodes)
        if measure.link:
            holders, reached = self.follow(reached, measure.link)
            owners = owners[holders]
        return owners, reached

    def measure(self, nodes: Ints, measure: Measure) -> tuple[Ints, Floats]:
        """Positions in `nodes`, each with a number. A node may have several, or none."""
        owners, reached = self.reach(nodes, measure)
        if measure.how == "count":
            if measure.link:  # Two ways to one node count once.
                owners = distinct(owners * len(self.kb.names) + reached) // len(self.kb.names)
            return np.arange(len(nodes)), np.bincount(owners, minlength=len(nodes)).astype(np.float64)
        numbers = self.kb.values.numbers[reached]
        owners, numbers = owners[~np.isnan(numbers)], numbers[~np.isnan(numbers)]
        if measure.via is None:
            return owners, numbers
        counts = np.bincount(owners)
        holding = np.flatnonzero(counts)
        sums = np.bincount(owners, numbers)[holding].astype(np.float64)
        return holding, sums if measure.how == "sum" else sums / counts[holding]

    def scale_of(self, part: Part) -> tuple[Sort, str]:
        """The sort of what a comparison or an extreme measures, and the name of its relation."""
        assert part.measure
        link = part.inputs[0].link if part.measure.how == "own" else part.measure.link
        if link is None or part.measure.how == "count":
            return "number", ""
        return link.sort, self.kb.relation_names[link.step // 2]

    def _spend(self, cost: int) -> None:
        if cost > max(self._left, _ALWAYS_AFFORDED):
            self.complete = False
            raise OverBudgetError
        self._left -= cost

    def _flagged(self, part: Part) -> Ints:
        assert part.link
        edges = self.kb.edges(part.link.step)
        values = distinct(edges.targets)
        true = values[self.kb.names.gather(values).str.to_lowercase().is_in(TRUE_WORDS).to_numpy()]
        holders = edges.sources[contains(true, edges.targets)]
        return holders[self.kb.within(holders, part.kinds)]

    def _hop(self, part: Part) -> Ints:
        assert part.link
        link = part.link
        # The search keeps every input alive, so no other array can take its id.
        key = (id(part.inputs[0].nodes) if part.inputs else 0, link.step, link.kinds if link.noun else 0)
        if key not in self._hops:
            self._hops[key] = distinct(self.follow(self.sources_of(part), link)[1])
        nodes = self._hops[key]
        return nodes[~contains(part.excluded.nodes, nodes)] if part.excluded else nodes

    def _select(self, part: Part) -> Ints:
        assert part.measure
        assert part.cue
        nodes, cue = part.inputs[0].nodes, part.cue
        owners, numbers = self.measure(nodes, part.measure)
        sort, relation = self.scale_of(part)
        sign = cue.sign(sort, relation)
        if not len(numbers):
            return NO_NODES
        if part.operation == "extreme":
            owners, best = _highest_of_each(owners, sign * numbers)
            kept = _ranked(best, *cue.places)
            if part.measure.how == "count" and sign > 0:
                kept &= best > 0
        elif cue.quantities:
            bounds = [quantity.bounds(sort, relation) for quantity in cue.quantities]
            kept = _within(numbers, cue, sign, min(bounds)[0], max(bounds)[1])
        else:
            _, others = self.measure(part.inputs[1].nodes, part.measure)
            kept = sign * numbers > (sign * others).max() if len(others) else np.zeros(len(numbers), np.bool_)
        return nodes[distinct(owners[kept])]


def _highest_of_each(owners: Ints, numbers: Floats) -> tuple[Ints, Floats]:
    """A node with several values takes one place in a ranking. `owners` ascend."""
    starts = np.flatnonzero(run_starts(owners))
    return owners[starts], np.maximum.reduceat(numbers, starts)


def _ranked(numbers: Floats, first: int, last: int) -> Flags:
    """Those in the places from `first` to `last`, largest first, with all that tie with them."""
    if first > len(numbers):
        return np.zeros(len(numbers), dtype=np.bool_)
    if last == 1:
        largest: Flags = numbers == numbers.max()
        return largest
    ordered = np.sort(numbers)[::-1]
    kept: Flags = (numbers <= ordered[first - 1]) & (numbers >= ordered[min(last, len(ordered)) - 1])
    return kept


def _within(numbers: Floats, cue: Cue, sign: int, low: float, high: float) -> Flags:
    if cue.test in ("equal", "between"):
        return (numbers >= low) & (numbers < high)
    if cue.test == "from":
        return numbers >= low if sign > 0 else numbers < high
    return numbers >= high if sign > 0 else numbers < low
