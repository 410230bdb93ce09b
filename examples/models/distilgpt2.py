#!/usr/bin/env python3
"""Generates 20 tokens with DistilGPT2, compiled once for Vulkan, and compares with PyTorch."""

import sys

import torch
import transformers

import harness

MODEL = "distilbert/distilgpt2"
PROMPT = "Scientists have discovered that"
NEW_TOKENS = 20


class NextToken(torch.nn.Module):
    """From token ids to the logits of the token that follows them."""

    def __init__(self) -> None:
        super().__init__()
        self.model = transformers.AutoModelForCausalLM.from_pretrained(MODEL)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.model(tokens, use_cache=False, logits_to_keep=1).logits


def main() -> None:
    options = harness.parse_options("distilgpt2", __doc__)
    model = NextToken().eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    tokens = tokenizer(PROMPT, return_tensors="pt").input_ids
    harness.export(model, tokens, options.out, model.model.config.n_positions)
    if options.export_only:
        return

    vulkan = harness.compile_and_load(options)
    print(PROMPT, end="", flush=True)
    for _ in range(NEW_TOKENS):
        ours, theirs = int(vulkan(tokens).argmax()), int(harness.reference(model, tokens).argmax())
        print(tokenizer.decode(ours), end="", flush=True)
        if ours != theirs:
            sys.exit(f"\nerror: PyTorch goes on with {tokenizer.decode(theirs)!r}")
        tokens = torch.cat([tokens, torch.tensor([[ours]])], dim=1)
    print(f"\nAll {NEW_TOKENS} tokens are PyTorch's.")


if __name__ == "__main__":
    main()
