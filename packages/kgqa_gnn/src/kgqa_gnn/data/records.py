"""What callers pass in and get back."""

from pydantic import Field

from evigraph_common.schemas import Schema

Triple = tuple[str, str, str]


class Question(Schema):
    """A question about its `topics`, which are entities of the KB.

    Brackets in `text` mark where the topics stand, in order. Without `topics` the bracketed names are looked
    up, and without brackets too the topic is found by name. In training, no `answers` means that the KB has
    none.
    """

    text: str
    topics: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    id: str | None = None


class Topic(Schema):
    entity: str
    name: str


class Answer(Schema):
    """An entity with the paths that lead to it.

    A path lists triples as they stand in the KB, in order from a topic. `rows` gives the same paths as
    positions in the KB's triples, from 0.
    """

    entity: str
    name: str
    p: float
    paths: list[list[Triple]]
    rows: list[list[int]]


class Prediction(Schema):
    """The predicted set, best first. `note` says why it is empty or what was left out."""

    id: str
    question: str
    topics: list[Topic] = Field(default_factory=list)
    answers: list[Answer] = Field(default_factory=list)
    p_no_answer: float | None = None
    note: str | None = None
    reply: str | None = None  # An LLM's answer from the paths, where one was asked for.


class RelationPath(Schema):
    """A relation path. Each step is a relation, and whether it runs from head to tail."""

    steps: tuple[tuple[str, bool], ...]
    p: float


Reading = RelationPath  # Its name in the first release.


class Epoch(Schema):
    """`dev_score` decides early stopping: the mean of Hits@1 and F1, or the right paths' probability."""

    epoch: int
    loss: float
    dev_hit: float
    dev_score: float


class TrainingSummary(Schema):
    model: str
    best_epoch: int
    dev_hit: float
    history: list[Epoch]
