"""Products that are fused with their sums keep their signs."""

import numpy as np

import device

# Small integers give the same result whether or not the product is rounded.
a, b, c = np.random.default_rng(0).integers(-9, 10, (3, 64))
FORMS = [
    ("addf %_p, %c", a * b + c),
    ("addf %c, %_p", c + a * b),
    ("subf %_p, %c", a * b - c),
    ("subf %c, %_p", c - a * b),
]
for target in "minimal", "full":
    for t, dtype in ("f16", "f2"), ("f32", "f4"), ("f64", "f8"):
        inputs = {name: (t, x.astype(dtype)) for name, x in zip("abc", (a, b, c), strict=True)}
        programs = [
            f"""%_p = arith.mulf %a, %b fastmath<contract> : {t}
                %r = arith.{form} fastmath<contract> : {t}"""
            for form, _ in FORMS
        ]
        rows = device.evaluate(target, inputs, t, dtype, programs)
        for (form, want), got in zip(FORMS, rows, strict=True):
            device.expect_equal(f"{target}: {form} on {t}", got, want, a, b, c)
device.finish()
