// C = A + B, with the schedule of sum.mlir.
#version 450

const uint kVectorsInRow = 2048 / 4;

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer BufferA { vec4 a[]; };
layout(binding = 1) readonly buffer BufferB { vec4 b[]; };
layout(binding = 2) writeonly buffer BufferC { vec4 c[]; };

void main() {
  const uint i = gl_WorkGroupID.y * kVectorsInRow + gl_GlobalInvocationID.x;
  c[i] = a[i] + b[i];
  barrier(); // Mapping a loop to threads ends it with one.
}
