"""The reader's second pass: texts on the right subject that do not answer, each beside one that does."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from ask_bench import corpora
from ask_bench.reader_examples import Example
from chunk_kg import load_ontology
from chunk_kg.answer.questions.question import content_stems
from evigraph_common.text.sentences import split_sentences

# How many answered examples of each source come back, each with its twin where one can be made.
_REPEATED = {
    "2wiki": 170,
    "musique": 40,
    "hotpotqa": 170,
    "natural_questions": 300,
    "squad": 80,
    "tatqa": 80,
    "model-labelled": 300,
}
_EVENTS = 220
_UNSTATED = 200
# Model-written: what people ask, and the opening of an encyclopedia's article seldom says.
_SELDOM_STATED = (
    "What is {}'s net worth?|What is the address of {}?|How much debt does {} have?|Who insures {}?"
    "|What is {}'s budget?|How much does {} earn?|Who is {}'s lawyer?|What is {}'s motto?|Who audits {}?"
    "|How much does {} weigh?|What is the price of {}?|Who criticised {}?|What is {}'s credit rating?"
    "|When was {} fined?|What is {}'s pension?|Who supplies {}?|What tax does {} pay?|Where did {} retire?"
)


def near_misses(data: Path, sources: dict[str, list[Example]], seed: int) -> list[Example]:
    random = Random(seed)
    examples = [example for example in sources["model-labelled"] if example.span is None]
    for name, count in _REPEATED.items():
        answered = [example for example in sources[name] if example.span]
        for example in random.sample(answered, min(count, len(answered))):
            examples.append(example)
            if random.random() < 0.7:
                examples += _without_its_answer(example)

    passages = [
        text[2:].partition("\n\n")[::2] for text in corpora.read_corpus(data, "hotpotqa").documents.values()
    ]
    passages = [(title, text) for title, text in passages if "(" not in title and len(text) < 400]
    types = [type_ for type_ in load_ontology().fact_types if type_.family == "event"]
    templates = [
        [t for t in type_.templates if t.startswith("{subject} ") and "{object}" in t] for type_ in types
    ]
    templates = [own for own in templates if len(own) > 2]
    return [*examples, *_events(passages, templates, random), *_unstated(passages, templates, random)]


def _without_its_answer(example: Example) -> list[Example]:
    answer = example.text[slice(*example.span)].lower()
    heading, colon, body = example.text.partition(": ")
    opening, body = (heading + colon, body) if colon and len(heading) < 150 else ("", example.text)
    sentences = [body[start:end] for start, end in split_sentences(body)]
    kept = " ".join(sentence for sentence in sentences if answer not in sentence.lower())
    return (
        [Example(example.question, opening + kept, None)]
        if kept and answer not in (opening + kept).lower()
        else []
    )


def _events(
    passages: Sequence[tuple[str, str]], templates: list[list[str]], random: Random
) -> Iterator[Example]:
    """One event in two wordings. Asked the wrong way round, or about another event, it has no answer."""
    for _ in range(_EVENTS):
        (subject, _), (object_, _) = random.sample(passages, 2)
        own, other = random.sample(templates, 2)
        text = random.choice(own).format(subject=subject, object=object_)
        yield Example(_who(random.choice(own[:3]), object_), text, (0, len(subject)))
        yield Example(random.choice([_who(own[0], subject), _who(other[0], object_)]), text, None)


def _unstated(
    passages: Sequence[tuple[str, str]], templates: list[list[str]], random: Random
) -> Iterator[Example]:
    for title, text in random.sample(passages, _UNSTATED):
        attribute = random.choice(_SELDOM_STATED.split("|")).format(title)
        question = random.choice([attribute, attribute, _who(random.choice(templates)[0], title)])
        if (content_stems(question) - content_stems(title)).isdisjoint(content_stems(text)):
            yield Example(question, f"{title}: {text}", None)


def _who(template: str, object_: str) -> str:
    return template.rstrip(".").format(subject="Who", object=object_) + "?"
