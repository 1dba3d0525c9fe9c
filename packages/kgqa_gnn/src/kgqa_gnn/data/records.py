"""What callers pass in and get back."""

from pydantic import Field

from evigraph_common.schemas import Schema

Triple = tuple[str, str, str]


class Question(Schema):
    """A question about entities of a KB.

    Attributes:
        text: The question. Brackets mark where the topics stand, in order.
        topics: The topic entities' ids or names. Without them the bracketed names are looked up, and
            without brackets too the topic is found by name.
        answers: The gold answers' ids or names. In training, none means that the KB has none.
        id: Copied to the prediction.
    """

    text: str
    topics: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    id: str | None = None


class Topic(Schema):
    """An entity that a question is about, by id and by name."""

    entity: str
    name: str


class Answer(Schema):
    """An entity or a value, with the paths that lead to it.

    Attributes:
        entity: Its id in the KB. For a count, a sum, `yes` or `no`, the same as `name`.
        name: Its name, which is its id if the KB gives no other.
        p: The model's probability that it is an answer.
        paths: Each path's triples as they stand in the KB, in order from a topic.
        rows: The same paths as positions in the KB's triples, from 0.
        named_paths: The same paths by label, with no IRI.
    """

    entity: str
    name: str
    p: float
    paths: list[list[Triple]]
    rows: list[list[int]]
    named_paths: list[list[Triple]] = Field(default_factory=list)


class Prediction(Schema):
    """What a model makes of one question.

    Attributes:
        id: The question's id, or else its position.
        question: Its text.
        topics: The entities that it was taken to be about. Empty if none was found.
        answers: The predicted set, best first.
        p_no_answer: The probability that the KB has no answer. None where nothing was understood.
        note: Why there are no answers, or what was left out.
        reply: An LLM's answer from the paths, where one was asked for.
        program: How the answers were found, in words. None after a refusal, and from a graph network.
    """

    id: str
    question: str
    topics: list[Topic] = Field(default_factory=list)
    answers: list[Answer] = Field(default_factory=list)
    p_no_answer: float | None = None
    note: str | None = None
    reply: str | None = None
    program: str | None = None


class RelationPath(Schema):
    """A chain of relations that a question may ask for.

    Attributes:
        steps: From the topic on, each relation and whether it runs from head to tail.
        p: The probability that the question asks for this chain.
    """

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
    """The kind of model, the epoch that it was kept from with its dev Hits@1, and every epoch's scores."""

    model: str
    best_epoch: int
    dev_hit: float
    history: list[Epoch]
