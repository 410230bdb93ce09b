#!/usr/bin/env python3
"""Embeds sentences of several lengths with all-MiniLM-L6-v2, compiled once for Vulkan."""

import torch
import transformers

import harness

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = [
    "A compiler turns a program into code for a graphics card.",
    "Shaders are translated for the GPU.",
    "Soup",
    "The cat slept on the warm windowsill all afternoon, and nobody dared to move it. " * 7,
]


class Embedder(torch.nn.Module):
    """From token ids to the normalized mean of their last hidden states."""

    def __init__(self) -> None:
        super().__init__()
        self.model = transformers.AutoModel.from_pretrained(MODEL)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        states = self.model(tokens).last_hidden_state
        return torch.nn.functional.normalize(states.mean(dim=1))


def main() -> None:
    options = harness.parse_options("minilm", __doc__)
    model = Embedder().eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    inputs = [tokenizer(sentence, return_tensors="pt").input_ids for sentence in SENTENCES]
    harness.export(model, inputs[-1], options.out, model.model.config.max_position_embeddings)
    if options.export_only:
        return

    vulkan = harness.compile_and_load(options)
    embeddings = [vulkan(tokens) for tokens in inputs]
    for tokens, got in zip(inputs, embeddings):
        harness.require_close(f"{tokens.shape[1]} tokens", got, harness.reference(model, tokens))
    print(f"Similarity to '{SENTENCES[0]}'")
    for sentence, embedding in zip(SENTENCES[1:], embeddings[1:]):
        print(f"  {embeddings[0][0] @ embedding[0]:5.2f}  {sentence[:60]}")


if __name__ == "__main__":
    main()
