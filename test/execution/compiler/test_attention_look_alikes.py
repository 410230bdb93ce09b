"""Programs that differ from attention in one detail keep their meaning, beside numpy.

All sizes are equal, so that a wrong axis changes only the result.
"""

import json
import pathlib
import subprocess

import numpy as np

from runs import Bundle

SIZE = 4
# Each step is a generic: its result, its inputs, its body and its initial value. A letter names a
# tensor, and those after it are the loops that index that.
STEPS = {
    "products": ("Pqk", "Qqd Kkd", "dot", "0.0"),
    "scores": ("Sqk", "Pqk Bqk", "addf", None),
    "maximum": ("Mq", "Sqk", "maximumf", "0xFF800000"),
    "shifted": ("Dqk", "Sqk Mq", "subf", None),
    "powers": ("Eqk", "Dqk", "exp", None),
    "total": ("Tq", "Eqk", "addf", "0.0"),
    "weights": ("Wqk", "Eqk Tq", "divf", None),
    "result": ("Rqe", "Wqk Vke", "dot", "0.0"),
}
# The steps that each case replaces.
FUSED = [
    {},
    {"products": ("Pqk", "Qdk Kqd", "dot", "0.0"), "result": ("Req", "Vek Wqk", "dot", "0.0")},
    {"scores": ("Sqk", "Pkq Bkk", "subf", None)},
    {"result": ("Rqe", "Wqk Vkq", "dot", "0.0")},
]
UNFUSED = [
    {"products": ("Pqk", "Qqd Kkd", "dot", "1.0"), "scores": ("Sqk", "Pqk Bqk", "mulf", None)},
    {"scores": ("Sqk", "Pqk Pkq", "addf", None)},
    {
        "maximum": ("Mq", "Skq", "maximumf", "0xFF800000"),
        "shifted": ("Dqk", "Sqk Mk", "subf", None),
    },
    {"maximum": ("Mq", "Sqk", "maximumf", "200.0")},
    {"shifted": ("Dqk", "Mq Sqk", "subf", None)},
    {"total": ("Tq", "Eqk", "addf", "1.0")},
    {"total": ("Tq", "Ekq", "addf", "0.0")},
    {"weights": ("Wqk", "Eqk Tk", "divf", None)},
    {"result": ("Rqe", "Wqk Vke", "dot", "1.0")},
    {"result": ("Rqe", "Wkq Vke", "dot", "0.0")},
    {"result": ("Rqe", "Wqk Pke", "dot", "0.0")},
]
FUNCTIONS = {
    "addf": np.add,
    "divf": np.divide,
    "dot": np.multiply,
    "exp": np.exp,
    "maximumf": np.maximum,
    "mulf": np.multiply,
    "subf": np.subtract,
}


def type_of(tensor):
    return f"tensor<{f'{SIZE}x' * len(tensor[1:])}f32>"


def get_loops(result, inputs):
    return list(dict.fromkeys(result[1:] + "".join(tensor[1:] for tensor in inputs)))


def write_step(result, inputs, body, initial):
    inputs = inputs.split()
    loops = get_loops(result, inputs)
    maps = [f"affine_map<({','.join(loops)}) -> ({','.join(t[1:])})>" for t in [*inputs, result]]
    kinds = ["parallel" if loop in result else "reduction" for loop in loops]
    code = {
        "dot": "%p = arith.mulf %x0, %x1 : f32\n%r = arith.addf %x2, %p : f32",
        "exp": "%r = math.exp %x0 : f32",
    }.get(body, f"%r = arith.{body} %x0, %x1 : f32")
    return f"""%init{result[0]} = arith.constant dense<{initial or "0.0"}> : {type_of(result)}
      %{result[0]} = linalg.generic
          {{indexing_maps = [{", ".join(maps)}], iterator_types = {json.dumps(kinds)}}}
          ins({", ".join(f"%{t[0]}" for t in inputs)} : {", ".join(map(type_of, inputs))})
          outs(%init{result[0]} : {type_of(result)}) {{
        ^bb0({", ".join(f"%x{n}: f32" for n in range(len(maps)))}):
          {code}
          linalg.yield %r : f32
        }} -> {type_of(result)}
      """


def compute_step(tensors, result, inputs, body, initial):
    inputs = inputs.split()
    loops = get_loops(result, inputs)
    grid = dict(zip(loops, np.indices([SIZE] * len(loops))))
    elements = [tensors[t[0]][tuple(grid[loop] for loop in t[1:])] for t in inputs]
    if initial is None:
        return FUNCTIONS[body](*elements)
    if body == "dot":
        elements, body = [np.multiply(*elements)], "addf"
    start = -np.inf if initial == "0xFF800000" else float(initial)
    return FUNCTIONS[body].reduce(elements[0], axis=-1, initial=start)


def check(changes, is_fused):
    steps = (STEPS | changes).values()
    matrix = type_of("Rqe")
    text = f"""func.func @main({", ".join(f"%{name}: {matrix}" for name in "QKVB")}) -> {matrix} {{
      {"".join(write_step(*step) for step in steps)}
      return %R : {matrix}
    }}"""
    bundle = Bundle("bundle", text, "--target=own.json")
    assert is_fused == any(k["name"].startswith("attention") for k in bundle.kernels), changes

    inputs = list(np.random.default_rng(0).random((4, SIZE, SIZE), np.float32))
    tensors = dict(zip("QKVB", inputs))
    for step in steps:
        with np.errstate(all="ignore"):
            tensors[step[0][0]] = compute_step(tensors, *step)
    subprocess.run([*bundle.command("main", inputs), "--output=out.npy"], check=True)
    np.testing.assert_allclose(np.load("out.npy"), tensors["R"], 1e-5, err_msg=str(changes))


if __name__ == "__main__":
    pathlib.Path("own.json").write_bytes(subprocess.check_output(["tospirv-run", "--dump-target"]))
    for case in FUSED + UNFUSED:
        check(case, is_fused=case in FUSED)
