"""From documents to evidence in one call, with or without a trained model."""

from collections.abc import Iterable, Mapping
from os import PathLike

from evidence_gnn.checklist.model import EvidenceModel
from evidence_gnn.checklist.predictions import Prediction, to_predictions, untrained_bases
from evidence_gnn.checklist.stance import judge_stances
from evidence_gnn.checklist.untrained import judge_untrained
from evidence_gnn.config import Config
from evidence_gnn.data.criteria import Checklist
from evidence_gnn.data.dataset import Dataset, criterion_key
from evidence_gnn.data.documents import find_documents, read_documents
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.text.sentences import NEWEST_RULE


def find(
    paths: StrPath | Iterable[StrPath],
    criteria: str | Iterable[str] | Mapping[str, str] | None = None,
    *,
    model: EvidenceModel | StrPath | None = None,
    config: Config | None = None,
    sentence_rule: int | None = None,
) -> list[Prediction]:
    """Find the evidence for each criterion in each document.

    Args:
        paths: Files, or folders of them.
        criteria: One text, several, or texts by id; by default, those that `model` has learned. A
            `Checklist` brings its examples. A text that is the id of one of `model`'s criteria stands for it.
        model: A trained model, its folder, `contracts` or `nda`. Without one no labels are needed, and the
            documents are read together, so more of one kind give better results.
        config: Gives the device, the policy and, without a `model`, the entailment model.
        sentence_rule: How to split the documents; by default, as `model` was trained, or by the newest rule.

    Returns:
        A prediction for each document and criterion. A `post_id` is the file's path.

    Raises:
        InputError: A document or the model cannot be read, there is no criterion, or the target recall
            cannot be promised.
        ServiceError: A pretrained model is not cached and cannot be downloaded.
    """
    config = config or Config()
    files = [file.path for file in find_documents([paths] if isinstance(paths, str | PathLike) else paths)]
    if model is not None and not isinstance(model, EvidenceModel):
        model = EvidenceModel.load(model, config.device)
    if model is None and config.policy.target_recall:
        raise InputError("a target recall needs a model that was calibrated on documents like yours")
    checklist = _checklist(model.criteria if criteria is None and model else criteria)
    if model:
        checklist = _in_models_words(checklist, model.criteria)
    if sentence_rule is None:
        sentence_rule = model.sentence_rule if model else NEWEST_RULE
    posts = read_documents(files, [str(file) for file in files], sentence_rule)
    dataset = Dataset.unlabelled(posts, checklist)
    if model:
        return model.predict(dataset, config.policy)
    verdicts = judge_untrained(dataset, config.device)
    if config.policy.fixed_k:
        verdicts = verdicts.with_fixed_k(config.policy.fixed_k)
    stances = judge_stances(dataset, verdicts.evidence(), None, config)
    return to_predictions(dataset, verdicts, stances, untrained_bases(dataset))


def _checklist(criteria: str | Iterable[str] | Mapping[str, str] | None) -> Checklist:
    texts = [criteria] if isinstance(criteria, str) else criteria or []
    checklist = dict(texts) if isinstance(texts, Mapping) else {text: text for text in texts}
    if not checklist:
        raise InputError("there is nothing to look for; give a criterion or a table of criteria")
    if not all(text.strip() for text in checklist.values()):
        raise InputError("a criterion is empty")
    return Checklist(checklist, criteria.examples if isinstance(criteria, Checklist) else None)


def _in_models_words(checklist: Checklist, learned: Mapping[str, str]) -> Checklist:
    """People name a kind of clause, such as "Governing Law", sooner than they copy a model's sentence."""
    by_name = {criterion_key(name): text for name, text in learned.items()}
    by_text = {criterion_key(text) for text in learned.values()}
    texts = {}
    for name, text in checklist.items():
        key = criterion_key(text)
        texts[name] = text if key in by_text else by_name.get(key, text)
    return Checklist(texts, checklist.examples)
