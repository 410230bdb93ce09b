"""Prints functions of which each calls the next twice."""

LEVELS = 64
HEADER = "func.func @f{}(%m: memref<f32>, %x: f32) {{"

for level in range(LEVELS):
    call = f"call @f{level + 1}(%m, %x) : (memref<f32>, f32) -> ()"
    print(HEADER.format(level), call, call, "return }", sep="\n")
print(HEADER.format(LEVELS), "memref.store %x, %m[] : memref<f32>", "return }", sep="\n")
