"""An engine whose switches make it misbehave, and what models.test does with it."""

import os
import pathlib
import sys
import time

import numpy as np

import cases
import model_report
import turns
from contenders import Result
from report import Row
from worker import Job

START, STEPS = 600, 3


def get_logits(token):
    """They are closer than the tolerance, so that only the greedy token shows a swap."""
    return np.float32([token, token + 0.01])


class Engine:
    def __init__(self, job):
        job.require_device("another" if "elsewhere" in job.switches else "device 0")
        self.switches, self.calls = job.switches, 0

    def __call__(self, tokens, position):
        self.calls += position >= START
        if "crashes" in self.switches and self.calls:
            os._exit(3)
        time.sleep(0.001 if {"fast", "drifts"} & self.switches else 0.05)
        logits = get_logits(tokens[-1])
        if "drifts" in self.switches and self.calls > STEPS:  # It is right during the warm-up.
            logits += 1
        return logits[::-1] if "swaps" in self.switches else logits


def main():
    path, tokens = pathlib.Path(sys.argv[1]), np.arange(START + STEPS)
    cases.save_text(path, tokens, START, np.stack([*map(get_logits, tokens[START:])]))
    case = cases.load_text(path, atol=0.1, greedy=True)
    for name in "prologue", "calls":
        print(f"{name}:", [(int(at), len(part)) for part, at in getattr(case, name)])

    def make_job(*switches):
        return Job("stand_in", path, case, "device", frozenset(switches))

    turns.TURN_MS = 10
    names = "right", "drifts", "swaps", "crashes", "elsewhere"
    for name, result in turns.race({name: make_job(name) for name in names}, rounds=2).items():
        print(f"{name}:", result.failure or f"{len(result.rounds_ms)} rounds")
    print("tuned:", sorted(turns.tune(make_job(), ["drifts", "fast"]).switches))

    shared = {"ours": Result(run_ms=2), "ncnn": Result(run_ms=10)}
    both = {"ONNX Runtime": Result(run_ms=6), "ours at position 2,000": Result(run_ms=3)}
    one = {"ONNX Runtime": Result("why")}
    model_report.print_report(
        [Row("both", True, 0, 0, shared | both), Row("one", True, 0, 0, shared | one)]
    )


if __name__ == "__main__":
    main()
