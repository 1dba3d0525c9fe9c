"""A data set in memory. A *pair* is a query with one sentence of its post; pairs lie in one flat array."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Literal, Self

import numpy as np

from evidence_gnn.data.arrays import PAD, Bools, Floats, Ints, members, owners, starts_of
from evidence_gnn.data.criteria import Checklist
from evidence_gnn.data.sections import Section, find_sections
from evidence_gnn.data.structure import find_lead_ins
from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.text.sentences import NEWEST_RULE

NO_STANCE, SUPPORTS, CONTRADICTS = 0, 1, -1
STANCE_NAMES: dict[int, Literal["supports", "contradicts"]] = {
    SUPPORTS: "supports",
    CONTRADICTS: "contradicts",
}

# "When the term ends, all copies go back." is a statement, which its full stop shows.
_QUESTION = re.compile(r"\?\s*$|^(who|what|which|why|how)\b|^(when|where)\b(?!.*\.\s*$)", re.IGNORECASE)


@dataclass(frozen=True)
class Posts:
    """The sentences of all posts, one after another. Post `i` has the rows `starts[i]:starts[i + 1]`."""

    ids: list[str]
    starts: Ints
    sentences: list[str]
    offsets: Ints
    """Where each sentence starts in its document, or `PAD`."""
    pages: Ints
    """Each sentence's page, or `PAD`."""
    uids: list[str] | None = None
    embeddings: Floats | None = None
    """The user's own, in place of the encoder's."""
    sentence_rule: int = NEWEST_RULE
    """The rule that split them, and so the one by which a model that learns from them reads documents."""

    @classmethod
    def from_sentences(cls, ids: Iterable[str], posts: Sequence[Sequence[str]]) -> Self:
        sentences = list(chain.from_iterable(posts))
        unknown = np.full(len(sentences), PAD)
        return cls(list(ids), starts_of([len(post) for post in posts]), sentences, unknown, unknown)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, post: int) -> list[str]:
        return self.sentences[self.starts[post] : self.starts[post + 1]]

    def select(self, posts: Ints) -> Self:
        rows = members(self.starts, posts)
        return type(self)(
            [self.ids[post] for post in posts],
            starts_of(np.diff(self.starts)[posts]),
            [self.sentences[row] for row in rows],
            self.offsets[rows],
            self.pages[rows],
            None if self.uids is None else [self.uids[row] for row in rows],
            None if self.embeddings is None else self.embeddings[rows],
            self.sentence_rule,
        )

    def sentence_uids(self) -> list[str]:
        """The user's, or else `{post_id}_{sid}`."""
        if self.uids is not None:
            return self.uids
        return [f"{self.ids[post]}_{sid}" for post, sid in zip(self.owner, self.sids, strict=True)]

    @cached_property
    def owner(self) -> Ints:
        """Each sentence's post."""
        return owners(self.starts)

    @cached_property
    def sids(self) -> Ints:
        return np.arange(len(self.sentences)) - self.starts[self.owner]

    @cached_property
    def lead_ins(self) -> Ints:
        """For each list item, the sid of its lead-in; `PAD` for other sentences."""
        found = (find_lead_ins(self.sentences[start:end]) for start, end in pairwise(self.starts))
        return np.fromiter(chain.from_iterable(found), np.int64)

    @cached_property
    def sections(self) -> list[Section]:
        found = (find_sections(self.sentences[start:end]) for start, end in pairwise(self.starts))
        return list(chain.from_iterable(found))

    @property
    def headings(self) -> list[str]:
        return [section.heading for section in self.sections]

    @cached_property
    def is_heading(self) -> Bools:
        return np.array([section.is_heading for section in self.sections], bool)

    @cached_property
    def groups(self) -> Ints:
        """One number for posts with the same text, which no split may separate."""
        seen: dict[str, int] = {}
        texts = ("".join("".join(self[post]).casefold().split()) for post in range(len(self)))
        return np.array([seen.setdefault(text, len(seen)) for text in texts], np.int64)


@dataclass(frozen=True)
class Dataset:
    """Posts, criteria, the queries that join them, and what is known about each query.

    Get one from `load_dataset`, and pass it in place of a folder. `select`, `keys` and `counts` are meant for
    your code. The arrays serve the models, and there a *pair* is one query with one sentence of its post.

    Attributes:
        posts: The sentences of all posts.
        criterion_ids: Each criterion's id.
        criteria: Each criterion's text.
        post: By query, its place in `posts`.
        criterion: By query, its place in `criteria`.
        reviewed: By query, whether its labels are complete.
        stance: By query, `SUPPORTS`, `CONTRADICTS` or `NO_STANCE`.
        gold: By pair, whether the sentence is evidence.
        given_scores: By pair, the user's own first stage; minus infinity where the sentence is no
            candidate.
        source: The folder, for messages.
        examples: By criterion id, the checklist's example sentences.
    """

    posts: Posts
    criterion_ids: list[str]
    criteria: list[str]
    post: Ints
    criterion: Ints
    reviewed: Bools
    stance: Ints
    gold: Bools
    given_scores: Floats | None = None
    source: Path | None = None
    examples: Mapping[str, list[str]] = field(default_factory=dict)

    @classmethod
    def unlabelled(cls, posts: Posts, criteria: dict[str, str], queries: Ints | None = None) -> Self:
        """Make a data set that nobody has reviewed.

        Args:
            posts: The sentences.
            criteria: Texts by id. A `Checklist` brings its examples.
            queries: Rows of (post, criterion), by their places; by default, every combination.

        Returns:
            The data set.

        Raises:
            InputError: The queries cover more sentences than the limit.
        """
        lengths = np.diff(posts.starts)
        sizes = np.maximum(lengths, 1)
        pairs = sizes.sum() * len(criteria) if queries is None else sizes[queries[:, 0]].sum()
        if pairs > limits.EVIDENCE_PAIRS:
            cause = f"the queries cover {pairs:,} sentences, past the limit of {limits.EVIDENCE_PAIRS:,}"
            raise InputError(f"{cause}; split the posts, or list fewer queries")
        post, criterion = (
            np.indices((len(posts), len(criteria))).reshape(2, -1) if queries is None else queries.T
        )
        return cls(
            posts,
            list(criteria),
            list(criteria.values()),
            post,
            criterion,
            reviewed=np.zeros(len(post), bool),
            stance=np.full(len(post), NO_STANCE),
            gold=np.zeros(lengths[post].sum(), bool),
            examples=criteria.examples if isinstance(criteria, Checklist) else {},
        )

    @property
    def checklist(self) -> Checklist:
        """The criteria's texts by id, with their examples."""
        return Checklist(dict(zip(self.criterion_ids, self.criteria, strict=True)), self.examples)

    def __len__(self) -> int:
        return len(self.post)

    def with_labels(self, sids: Sequence[Sequence[int]], stances: Sequence[int] | None = None) -> Self:
        """Label every query.

        Args:
            sids: For each query, the sentences that are evidence.
            stances: For each query, its stance; by default, the present one.

        Returns:
            A copy in which every query is reviewed.
        """
        gold = np.zeros_like(self.gold)
        for start, found in zip(self.pair_starts[:-1], sids, strict=True):
            gold[start + np.array(found, int)] = True
        stance = self.stance if stances is None else np.array(stances, int)
        return replace(self, reviewed=np.ones(len(self), bool), gold=gold, stance=stance)

    def select(self, chosen: Bools | Ints) -> Self:
        """Keep some of the queries.

        Args:
            chosen: A mask over the queries, or their places.

        Returns:
            Those queries with their posts alone, so that nothing fitted on them can see the others.
        """
        queries = np.arange(len(self))[chosen]
        posts, post = np.unique(self.post[queries], return_inverse=True)
        return replace(self._with_queries(queries), posts=self.posts.select(posts), post=post)

    def _with_queries(self, queries: Ints) -> Self:
        pairs = members(self.pair_starts, queries)
        return replace(
            self,
            post=self.post[queries],
            criterion=self.criterion[queries],
            reviewed=self.reviewed[queries],
            stance=self.stance[queries],
            gold=self.gold[pairs],
            given_scores=None if self.given_scores is None else self.given_scores[pairs],
        )

    def with_criteria(self, criteria: Ints) -> Self:
        """Shorten the checklist.

        Args:
            criteria: The places of the criteria to keep, in rising order.

        Returns:
            Their queries. Unlike `select`, it keeps every post.
        """
        queries = np.flatnonzero(np.isin(self.criterion, criteria))
        ids = [self.criterion_ids[criterion] for criterion in criteria]
        return replace(
            self._with_queries(queries),
            criterion_ids=ids,
            criteria=[self.criteria[criterion] for criterion in criteria],
            criterion=np.searchsorted(criteria, self.criterion[queries]),
            examples={name: self.examples[name] for name in ids if name in self.examples},
        )

    def only_reviewed(self) -> Self:
        """Keep the queries that may be trained on and scored.

        Returns:
            The reviewed queries with their posts.

        Raises:
            InputError: No query is reviewed.
        """
        if not self.reviewed.any():
            raise InputError("no query is reviewed; add a labels table", self.source)
        return self.select(self.reviewed)

    @cached_property
    def pair_starts(self) -> Ints:
        """Where each query's pairs start, and last where they end."""
        return starts_of(np.diff(self.posts.starts)[self.post])

    @cached_property
    def pair_query(self) -> Ints:
        """By pair: its query."""
        return owners(self.pair_starts)

    @cached_property
    def pair_sentence(self) -> Ints:
        """By pair: its row in `posts.sentences`."""
        return members(self.posts.starts, self.post)

    @cached_property
    def gold_counts(self) -> Ints:
        """By query: how many sentences are evidence."""
        return np.bincount(self.pair_query[self.gold], minlength=len(self))

    @property
    def has_evidence(self) -> Bools:
        """By query: whether any sentence is evidence."""
        return self.gold_counts > 0

    @property
    def is_question(self) -> Bools:
        """By query: whether its criterion is a question, and no statement."""
        return np.array([bool(_QUESTION.search(text)) for text in self.criteria], bool)[self.criterion]

    @property
    def has_examples(self) -> Bools:
        """By query: whether the checklist gives examples for its criterion."""
        return np.array([name in self.examples for name in self.criterion_ids], bool)[self.criterion]

    @property
    def groups(self) -> Ints:
        """By query: see `Posts.groups`."""
        return self.posts.groups[self.post]

    def keys(self) -> list[tuple[str, str]]:
        """Name the queries.

        Returns:
            Each query's `post_id` and `criterion_id`.
        """
        return [
            (self.posts.ids[post], self.criterion_ids[criterion])
            for post, criterion in zip(self.post, self.criterion, strict=True)
        ]

    def pairs_of(self, sids: Ints) -> Ints:
        """Turn sids into pairs.

        Args:
            sids: `[queries, k]`, with `PAD` for none.

        Returns:
            The place of each in the arrays that are by pair, keeping `PAD`.
        """
        return np.where(sids == PAD, PAD, self.pair_starts[:-1, None] + sids)

    def sids_of(self, pairs: Ints) -> Ints:
        """Turn pairs into sids: the reverse of `pairs_of`.

        Args:
            pairs: `[queries, k]`, with `PAD` for none.

        Returns:
            The place of each one's sentence in its post, keeping `PAD`.
        """
        return np.where(pairs == PAD, PAD, pairs - self.pair_starts[:-1, None])

    def gold_sids(self) -> list[list[int]]:
        """List the labelled evidence.

        Returns:
            For each query, its gold sids in rising order.
        """
        return [np.flatnonzero(self.gold[start:end]).tolist() for start, end in pairwise(self.pair_starts)]

    def index_in(self, known: Sequence[str]) -> Ints:
        """Look up each query's criterion by its words, whatever the case and spacing.

        Args:
            known: Texts of criteria.

        Returns:
            For each query, its criterion's place in `known`, or `PAD`.
        """
        places = {criterion_key(text): place for place, text in enumerate(known)}
        by_criterion = [places.get(criterion_key(text), PAD) for text in self.criteria]
        return np.array(by_criterion, np.int64)[self.criterion]

    def counts(self) -> dict[str, int]:
        """Say how much there is, and how much of it was reviewed.

        Returns:
            Numbers of posts, sentences, criteria, queries and evidence, by name.
        """
        reviewed_posts = len(np.unique(self.post[self.reviewed]))
        return {
            "posts": len(self.posts),
            "reviewed_posts": reviewed_posts,
            "unreviewed_posts": len(self.posts) - reviewed_posts,
            "sentences": len(self.posts.sentences),
            "criteria": len(self.criteria),
            "queries": len(self),
            "reviewed_queries": int(self.reviewed.sum()),
            "unreviewed_queries": int((~self.reviewed).sum()),
            "queries_with_evidence": int(self.has_evidence.sum()),
            "evidence_sentences": int(self.gold.sum()),
        }


def criterion_key(text: str) -> str:
    """A model knows a criterion by its words: ids recur across data sets, and typing varies."""
    return " ".join(text.casefold().replace("’", "'").split()).rstrip(".")
