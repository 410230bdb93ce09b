"""Drives opmatrix/vkrun.cpp, which runs a .spv file and shares no code with our runtime."""

import hashlib
import os
import pathlib
import subprocess
import tempfile

SOURCE = pathlib.Path(__file__).resolve().parents[1] / "execution/opmatrix/vkrun.cpp"


class RunFailed(Exception):
    pass


def build() -> pathlib.Path:
    """Returns the executable, which is compiled once for each version of its source."""
    cache = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache")
    path = cache / "opmatrix" / f"vkrun-{hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:20]}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            out = pathlib.Path(scratch, "vkrun")
            compiler = os.environ.get("CXX", "c++")
            subprocess.run(
                [compiler, "-std=c++17", "-O1", SOURCE, "-o", out, "-lvulkan"], check=True
            )
            out.replace(path)
    return path


class Runner:
    """One process, and so one device, for many dispatches."""

    def __init__(self, *flags: str) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = pathlib.Path(self.scratch.name)
        self.process = subprocess.Popen(
            [build(), *flags],
            cwd=self.folder,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()
        self.scratch.cleanup()

    def dispatch(
        self, module: bytes, entry: str, groups: list[int], buffers: dict[int, bytes], *more: str
    ) -> tuple[dict[int, bytes], str]:
        """Returns what the buffer at each binding then holds, and the rest of the answer."""
        (self.folder / "module.spv").write_bytes(module)
        job = ["module.spv", entry, *map(str, groups), *more]
        for binding, contents in buffers.items():
            (self.folder / f"in{binding}").write_bytes(contents)
            job += [f"binding={binding}", f"in{binding}:out{binding}"]
        assert self.process.stdin and self.process.stdout
        print(*job, file=self.process.stdin, flush=True)
        status, _, rest = self.process.stdout.readline().strip().partition(" ")
        if status != "ok":
            raise RunFailed(f"{status} {rest}")
        return {n: (self.folder / f"out{n}").read_bytes() for n in buffers}, rest
