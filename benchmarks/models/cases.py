"""The calls that a model is timed on, with their right results."""

import dataclasses
import pathlib

import numpy as np

import spec
import workloads
from compare import difference
from spec import Array

Arguments = tuple[Array, ...]

# A long prompt is fed in parts of this many tokens, which is llama.cpp's default too.
PROMPT_PART = 512


@dataclasses.dataclass
class Case:
    """After the calls in `prologue`, those in `calls` are made in order, over and over."""

    calls: list[Arguments]
    expected: list[Array]
    atol: float
    prologue: list[Arguments] = dataclasses.field(default_factory=list)
    greedy: bool = False  # The results are logits, and the greatest must be the same one.

    def find_fault(self, call: int, got: Array) -> str | None:
        want = self.expected[call]
        if self.greedy and got.argmax() != want.argmax():
            return f"the greedy token of call {call} is {got.argmax()}, not {want.argmax()}"
        return difference(got, want, spec.Tolerance(rtol=0, atol=self.atol))


def load_single_call(folder: pathlib.Path, atol: float) -> Case:
    """From input0.npy, ... and expected0.npy."""
    data = workloads.load_model(folder).data
    return Case([tuple(np.load(path) for path in data.inputs)], [np.load(data.expected[0])], atol)


def save_text(path: pathlib.Path, tokens: Array, start: int, logits: Array) -> None:
    """The tokens before `start` are a prompt. The rest are shared evenly among the timed calls."""
    np.savez(path, tokens=tokens, start=start, logits=logits)


def load_text(path: pathlib.Path, atol: float, greedy: bool) -> Case:
    """Each call of a language model takes some tokens, and the position of the first."""
    with np.load(path) as file:
        tokens, start, logits = file["tokens"], int(file["start"]), file["logits"]

    def feed(begin: int, end: int, step: int) -> list[Arguments]:
        places = range(begin, end, step)
        return [(tokens[at : min(at + step, end)], np.array(at, np.int32)) for at in places]

    calls = feed(start, len(tokens), (len(tokens) - start) // len(logits))
    return Case(calls, list(logits), atol, feed(0, start, PROMPT_PART), greedy)
