"""Times and checks benchmarks with PyTorch, which calls cuBLAS and cuDNN on an NVIDIA GPU.

This is a process of its own, since PyTorch may be absent, or crash. It is started once, since its
import takes seconds. Each line of its input is a JSON list of the name of a method of `Peer` and
the arguments, and it answers with a line that has `value` or `error`.
"""

from __future__ import annotations

import json
import os
import pathlib
import statistics
import sys
import time
from collections.abc import Callable

import torch

from packed.arrays import FLOATS, Array, Json
from packed.formulas import FORMULAS, Tensor

DTYPES = {"<f2": torch.half, "<f4": torch.float, "|i1": torch.int8, "<i4": torch.int32}
# As in `tospirv-run --benchmark=N --trace`.
MOST_TIMED_CALLS = 25
# Longer than the host takes to queue that many calls, at any GPU's clock.
HEAD_START_CYCLES = 20_000_000


class Peer:
    def open(self, name: str, is_cpu: bool) -> Json:
        """Takes the device that has Vulkan's `name`, or else the first GPU."""
        names = [torch.cuda.get_device_name(n) for n in range(torch.cuda.device_count())]
        self.is_gpu = bool(names) and not is_cpu
        self.device, title = "cpu", "the CPU"
        if self.is_gpu:
            number = names.index(name) if name in names else 0
            torch.cuda.set_device(number)
            self.device, title = "cuda", names[number]
        elif not is_cpu:
            raise RuntimeError("it sees no GPU")
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
        torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
        return {"title": f"{torch.__version__} on {title}", "formulas": list(FORMULAS)}

    def to_tensor(self, array: Array) -> Tensor:
        flat = torch.frombuffer(bytearray(array.data), dtype=DTYPES[array.descr])
        return flat.reshape(array.shape).to(self.device)

    def load(self, name: str, paths: list[str]) -> None:
        self.formula = FORMULAS[name]
        self.inputs = [self.to_tensor(Array.load(pathlib.Path(path))) for path in paths]

    def find_fault(self, path: str, tolerance: Json) -> str | None:
        """Compares every element of a result with the formula's in f64."""
        array = Array.load(pathlib.Path(path))
        got = self.to_tensor(array).double()
        want = self.formula(*(each.double() for each in self.inputs))
        if got.shape != want.shape:
            return f"got the shape {list(got.shape)}, want {list(want.shape)}"
        bound = 0
        if array.descr in FLOATS:
            size, rtol = want.abs(), tolerance["rtol"][FLOATS[array.descr]]
            bound = tolerance["atol"] + rtol * (size + size[size > 0].median())
        bad = ~((got - want).abs() <= bound)
        if not bad.any():
            return None
        return (
            f"{int(bad.sum())} of {bad.numel()} elements differ, first at "
            f"{bad.nonzero()[0].tolist()}: got {float(got[bad][0])}, want {float(want[bad][0])}"
        )

    def time_calls(self, call: Callable[[], Tensor], count: int) -> list[float]:
        if not self.is_gpu:
            times = []
            for _ in range(count):
                start = time.perf_counter()
                call()
                times.append(1e3 * (time.perf_counter() - start))
            return times
        events = [torch.cuda.Event(enable_timing=True) for _ in range(count + 1)]
        # The GPU is kept busy while the calls are queued, so that it never waits for Python.
        torch.cuda._sleep(HEAD_START_CYCLES)
        events[0].record()
        for event in events[1:]:
            call()
            event.record()
        torch.cuda.synchronize()
        return [before.elapsed_time(after) for before, after in zip(events, events[1:])]

    def measure(self, call: Callable[[], Tensor], turn_ms: float) -> float:
        """Returns the median milliseconds, after a turn in which the GPU's clocks rise."""
        count = max(1, round(turn_ms / max(self.time_calls(call, 2)[-1], 0.01)))
        for _ in range(count):
            call()
        return statistics.median(self.time_calls(call, min(count, MOST_TIMED_CALLS)))

    def time_formula(self, turn_ms: float) -> float:
        return self.measure(lambda: self.formula(*self.inputs), turn_ms)

    def time_copy(self, floats: int, turn_ms: float) -> float:
        source = torch.rand(floats, device=self.device)
        target = torch.empty_like(source)
        return self.measure(lambda: target.copy_(source), turn_ms)


def main() -> None:
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    peer = Peer()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        try:
            answer = {"value": getattr(peer, method)(*arguments)}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"[:1000]}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
