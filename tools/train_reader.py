"""Train the adapter of the reader that `ask` takes its short answers from.

DATA is the folder of public data sets. Train the gate again afterwards.
"""

from pathlib import Path
from random import Random

import click

from evigraph_common.cli import PATH, print_table
from evigraph_common.progress import show_progress, track

RANK = 16
LEARNING_RATES = (4e-4, 3e-4)
TOKENS_PER_BATCH = 1600


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.option("--out", type=PATH, help="By default, over the adapter that ships.")
@click.option("--seed", default=0, show_default=True)
@click.option("--device")
def main(data: Path, out: Path | None, seed: int, device: str | None) -> None:
    from ask_bench.near_misses import near_misses
    from ask_bench.reader_examples import reader_examples
    from chunk_kg.answer.text import reader
    from evigraph_common.outputs import atomic_folder
    from evigraph_common.saved import save_arrays

    sources = reader_examples(data, seed)
    rows = [(name, len(own), sum(e.span is None for e in own)) for name, own in sources.items()]
    print_table(["source", "examples", "without an answer"], rows)
    card = reader.ReaderCard()
    passes = [[example for own in sources.values() for example in own], near_misses(data, sources, seed)]
    adapter: dict = {}
    with show_progress():
        for examples, rate in zip(passes, LEARNING_RATES, strict=True):
            adapter = train(examples, card.base, adapter, rate, seed, device)
    with atomic_folder(out or reader.SHIPPED_READER, reader.CARD_FILE) as folder:
        reader.FORMAT.write(folder / reader.CARD_FILE, card.model_dump())
        save_arrays(folder / reader.WEIGHTS_FILE, adapter)


def train(examples: list, base: str, start: dict, rate: float, seed: int, device_name: str | None) -> dict:
    """One epoch, from the adapter `start` if it has any. An adapter is two matrices for each layer."""
    import peft
    import torch
    import transformers

    from chunk_kg.answer.text.reader import encode_pairs
    from evigraph_common.encoders import choose_device, fast_dtype, length_batches, load_pretrained

    torch.manual_seed(seed)
    device = choose_device(device_name)
    dtype = fast_dtype(device)
    tokenizer = load_pretrained(transformers.AutoTokenizer.from_pretrained, base)
    # On a CPU, plain attention has the quicker backward pass.
    model = load_pretrained(
        transformers.AutoModelForQuestionAnswering.from_pretrained,
        base,
        dtype=dtype,
        attn_implementation="eager",
    )
    config = peft.LoraConfig(r=RANK, lora_alpha=RANK, target_modules=["query", "key", "value", "dense"])
    adapted = peft.get_peft_model(model, config).to(device).eval()  # One epoch needs no dropout.
    matrices = {}
    for name, layer in model.named_modules():
        if isinstance(layer, peft.tuners.lora.LoraLayer):
            matrices[f"{name}.down"] = layer.lora_A["default"].weight
            matrices[f"{name}.up"] = layer.lora_B["default"].weight
    for name, array in start.items():
        matrices[name].data.copy_(torch.tensor(array))

    encoded = encode_pairs(tokenizer, [(example.question, example.text) for example in examples])
    targets = [_target(encoding, e.span) for encoding, e in zip(encoded.encodings, examples, strict=True)]
    batches = length_batches([len(ids) for ids in encoded["input_ids"]], TOKENS_PER_BATCH)
    Random(seed).shuffle(batches)
    weights = [weight for weight in adapted.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, rate)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(batches) // 20, len(batches))
    for batch in track(batches, "Batches"):
        inputs = tokenizer.pad({"input_ids": [encoded["input_ids"][at] for at in batch]}, return_tensors="pt")
        starts, ends = torch.tensor([targets[at] for at in batch], device=device).T
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            loss = adapted(**inputs.to(device), start_positions=starts, end_positions=ends).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()

    return {name: matrix.detach().cpu().half().numpy() for name, matrix in matrices.items()}


def _target(encoding, span: tuple[int, int] | None) -> tuple[int, int]:
    """The answer's first and last token. The first token of all stands for "no answer"."""
    if span is None:
        return 0, 0
    first, last = encoding.char_to_token(span[0], 1), encoding.char_to_token(span[1] - 1, 1)
    return (0, 0) if first is None or last is None else (first, last)


if __name__ == "__main__":
    main()
