#!/usr/bin/env python3
"""Answers a prompt with SmolLM2-135M on Vulkan, and compares each token with PyTorch's.

The weights are in a safetensors file beside the program, and the cache of keys and values stays on
the device, in the program's globals.
"""

import argparse
import pathlib
import sys
from typing import Any

import numpy as np
import safetensors.torch
import torch
import transformers
from torch_mlir import fx

import harness
import quantization

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = "What is a compiler?"
NEW_TOKENS = 32
POSITIONS = 2048

Tensors = list[torch.Tensor]


class Cache:
    """Writes each layer's new keys and values into tensors that have room for all positions."""

    def __init__(self, tensors: Tensors, start: int, end: int) -> None:
        self.tensors, self.start, self.end = list(tensors), start, end

    def update(self, keys: torch.Tensor, values: torch.Tensor, layer: int, **_: Any) -> Tensors:
        for number, new in enumerate([keys, values], start=2 * layer):
            self.tensors[number] = self.tensors[number].slice_scatter(new, 2, self.start, self.end)
        return [tensor[:, :, : self.end] for tensor in self.tensors[2 * layer : 2 * layer + 2]]


class Step(torch.nn.Module):
    """The model as a pure function: it takes its cache and its weights as arguments."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.hidden = (model,)  # In a tuple, it is no submodule, so its weights are not exported.

    def forward(
        self, tokens: torch.Tensor, start: int, old: Tensors, weights: dict[str, torch.Tensor]
    ) -> Tensors:
        end = start + tokens.shape[0]
        cache, positions = Cache(old, start, end), torch.arange(start, end)
        inputs = {
            "input_ids": tokens[None],
            "position_ids": positions[None],
            "attention_mask": (torch.arange(end) <= positions[:, None])[None, None],
            "cache": cache,
            "logits_to_keep": 1,
        }
        output = torch.func.functional_call(self.hidden[0], weights, kwargs=inputs)
        return [output.logits[0, 0], *cache.tensors]


def load() -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).eval()


def get_weights(model: Any, bits: int) -> list[quantization.Weight]:
    """Like llama.cpp's Q4_0, 4 bits leave 8 to the embeddings, which also give the logits."""
    return [
        quantization.store(name, data, 8 if bits == 4 and "embed" in name else bits)
        for name, data in [*model.named_parameters(), *model.named_buffers()]
    ]


def reference(bits: int) -> Any:
    """Returns PyTorch's model, with its weights rounded as ours are."""
    model = load()
    rounded = {weight.name: weight.value for weight in get_weights(model, bits)}
    model.load_state_dict(rounded, strict=False)
    return model


def build_main(step: Any, weights: list[quantization.Weight], cache: Tensors) -> str:
    """Returns the program: `main` gives `step` its weights, and keeps its cache in globals."""
    slot, logits = quantization.get_type(cache[0]), step.type.results[0]
    slots = range(len(cache))
    operands = ["%tokens", "%start", *(f"%old{n}" for n in slots), *(f"%{w.name}" for w in weights)]
    lines = [
        *(f"ml_program.global private mutable @c{n}(dense<0.0> : {slot}) : {slot}" for n in slots),
        f"func.func @main(%tokens: tensor<?xi64>, %position: index) -> {logits} {{",
        "  %start = arith.index_cast %position : index to i64",
        *(f"  {weight.definition}" for weight in weights),
        *(f"  %old{n} = ml_program.global_load @c{n} : {slot}" for n in slots),
        f"  %logits, %new:{len(cache)} = call @step({', '.join(operands)}) : {step.type}",
        *(f"  ml_program.global_store @c{n} = %new#{n} : {slot}" for n in slots),
        f"  return %logits : {logits}",
        "}",
        str(step).replace("func.func", "func.func private", 1),
    ]
    return "\n".join(lines)


def export(out: pathlib.Path, bits: int) -> None:
    """Writes model.mlir and model.safetensors.

    The program's `main` appends tokens to the cache at a position, and gives the logits of the
    token that follows.
    """
    print(f"Exporting to {out / 'model.mlir'}", flush=True)
    model = load()
    config, weights = model.config, get_weights(model, bits)
    shape = 1, config.num_key_value_heads, POSITIONS, config.head_dim
    cache = [torch.zeros(shape) for _ in range(2 * config.num_hidden_layers)]
    values = {weight.name: weight.value for weight in weights}
    dynamic = torch.export.Dim.DYNAMIC
    program = torch.export.export(
        Step(model),
        (torch.zeros(5, dtype=torch.long), 7, cache, values),
        dynamic_shapes=((dynamic,), dynamic, [None] * len(cache), dict.fromkeys(values)),
    )
    module = fx.export_and_import(program, output_type="linalg-on-tensors", func_name="step")
    out.mkdir(parents=True, exist_ok=True)
    (out / "model.mlir").write_text(build_main(module.body.operations[0], weights, cache))
    stored = {name: data for weight in weights for name, data in weight.stored.items()}
    safetensors.torch.save_file(stored, out / "model.safetensors")


def main() -> None:
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--bits", type=int, choices=[4, 8, 32], default=32, help="of each weight")
    parser.add_argument("--prompt", default=PROMPT)
    options = harness.parse_options("smollm2", __doc__, parser)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    chat = [{"role": "user", "content": options.prompt}]
    tokens = tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
    if len(tokens) + NEW_TOKENS > POSITIONS:
        sys.exit(f"error: the prompt and its answer must fit in {POSITIONS} tokens")
    export(options.out, options.bits)
    if options.export_only:
        return

    vulkan, model = harness.compile_and_load(options), reference(options.bits)
    cached = 0
    for _ in range(NEW_TOKENS):
        ours = int(vulkan(tokens[cached:], np.int32(cached)).argmax())
        with torch.no_grad():
            theirs = int(model(torch.tensor([tokens]), logits_to_keep=1).logits.argmax())
        print(tokenizer.decode(ours), end="", flush=True)
        if ours != theirs:
            sys.exit(f"\nerror: PyTorch goes on with {tokenizer.decode(theirs)!r}")
        cached = len(tokens)
        tokens.append(ours)
    print(f"\nAll {NEW_TOKENS} tokens are PyTorch's.")


if __name__ == "__main__":
    main()
