"""Checks what --profile and --trace say of a program, from its bundle alone."""

import itertools
import json
import pathlib
import subprocess

from runs import error_of

# One kernel serves both matmuls. The name at the end has quotes, an escape sequence of terminals,
# and a byte that is not UTF-8.
PROGRAM = r"""func.func @main(%x: tensor<?x8xf32>, %w: tensor<8x8xf32>) -> tensor<?x8xf32> {
  %0 = linalg.matmul ins(%x, %w : tensor<?x8xf32>, tensor<8x8xf32>) outs(%x : tensor<?x8xf32>) -> tensor<?x8xf32>
  %1 = linalg.matmul ins(%0, %w : tensor<?x8xf32>, tensor<8x8xf32>) outs(%0 : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %1 : tensor<?x8xf32>
}
func.func @slice(%x: tensor<100x8xf32>) -> tensor<2x8xf32> {
  %0 = tensor.extract_slice %x[3, 0] [2, 8] [1, 1] : tensor<100x8xf32> to tensor<2x8xf32>
  %1 = math.absf %0 : tensor<2x8xf32> loc("\"a\\b\" \1B[2J \FF")
  return %1 : tensor<2x8xf32>
}
func.func @loops(%x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %first = memref.load %x[%i] : memref<?xf32>
    %last = scf.for %j = %c0 to %c5 step %c1 iter_args(%v = %first) -> f32 {
      %square = arith.mulf %v, %v : f32
      scf.yield %square : f32
    }
    memref.store %last, %x[%i] : memref<?xf32>
  }
  return
}
func.func @buffers(%x: memref<6xf32>, %y: memref<6xf32>) {
  linalg.exp ins(%x : memref<6xf32>) outs(%y : memref<6xf32>)
  return
}
"""  # noqa: E501

source = pathlib.Path("private-folder/model.mlir").resolve()
source.parent.mkdir()
source.write_text(PROGRAM)
subprocess.run(["tospirv-compile", source, "-o", "bundle"], check=True)
source.unlink()
assert "private-folder" not in pathlib.Path("bundle/manifest.json").read_text()


def profile(bundle, *flags):
    """Returns the rows of the table, and the slices of the trace."""
    command = ["tospirv-run", bundle, *flags, "--output=out.npy", "--profile", "--trace=trace.json"]
    table = subprocess.check_output(command, text=True).splitlines()
    events = json.loads(pathlib.Path("trace.json").read_text())["traceEvents"]
    slices = [event for event in events if event["ph"] == "X"]
    # Perfetto needs the slices of a track not to overlap.
    for first, second in itertools.pairwise(slices):
        assert first["ts"] + first["dur"] <= second["ts"] + 1e-6, slices
    return [row for row in table[1:] if "min_ms" not in row], slices


for size in 3, 700:
    inputs = f"--input={size}x8xf32=1", "--input=8x8xf32=1"
    rows, slices = profile("bundle", *inputs, "--benchmark=3")
    assert len(rows) == 3 and rows[-1].endswith("(total)"), rows
    assert [each["args"]["location"] for each in slices] == ["model.mlir:2:8", "model.mlir:3:8"]
    assert slices[0]["args"]["kernel"] == slices[1]["args"]["kernel"], slices
    for each in slices:
        args = each["args"]
        assert each["name"] == "linalg.matmul", each
        assert args["shapes"] == f"{size}x8xf32, 8x8xf32 -> {size}x8xf32", each
        assert (args["flops"], args["bytes"]) == (2 * size * 64, 4 * (16 * size + 64)), each
        assert abs(args["gflops_per_second"] * each["dur"] * 1e3 / args["flops"] - 1) < 1e-6, each
        [row] = [
            row for row in rows if f"{args['location']}  linalg.matmul  {args['shapes']}" in row
        ]
        ms, _, launches, gflops, gb = map(float, row.split()[:5])
        assert launches == 1 and abs(ms - each["dur"] / 1e3) < 1e-3, row
        assert abs(gflops - args["gflops_per_second"]) < 0.06, row
        assert abs(gb - args["gb_per_second"]) < 0.06, row

rows, [only] = profile("bundle", "--function=slice", "--input=100x8xf32=1")
assert only["name"] == "tensor.extract_slice, linalg.generic(absf)", only
assert (only["args"]["flops"], only["args"]["bytes"]) == (16, 128), only
assert only["args"]["location"] == '"a\\b" \x1b[2J \ufffd', only
assert '"a\\b" ?[2J' in rows[0], rows

_, [only] = profile("bundle", "--function=loops", "--input=128xf32=1")
assert only["args"]["location"] == "model.mlir:16:3", only
assert (only["args"]["flops"], only["args"]["bytes"]) == (640, 1024), only

_, [only] = profile("bundle", "--function=buffers", *["--input=6xf32=1"] * 2, "--output=y.npy")
assert (only["args"]["shapes"], only["args"]["bytes"]) == ("6xf32 -> 6xf32", 48), only

old = pathlib.Path(__file__).parents[2] / "lit/Runtime/Inputs/version-1/bundle"
rows, [only] = profile(old, "--input=5x2xf32=1")
assert only["name"] in rows[0] and only["args"]["shapes"].endswith("-> [5x2]"), only
assert "flops" not in only["args"] and only["args"]["bytes"] >= 80, only

run = ["tospirv-run", "bundle", "--function=loops", "--input=1xf32=1"]
assert "missing" in error_of([*run, "--trace=missing/trace.json"])
assert "out.npy" in error_of([*run, "--trace=out.npy", "--output=out.npy"])

manifest = json.loads(pathlib.Path("bundle/manifest.json").read_text())
del manifest["checksum"]
steps = manifest["variants"][0]["functions"][0]["body"]["steps"]
next(step for step in steps if "description" in step)["description"]["shapes"] += "?"
pathlib.Path("bundle/manifest.json").write_text(json.dumps(manifest))
assert "the description's values are" in error_of(run)
