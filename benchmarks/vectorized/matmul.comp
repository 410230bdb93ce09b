// C += A * B, with the schedule of matmul.mlir. Columns and strides count vec4s.
#version 450
#extension GL_EXT_control_flow_attributes : require

const uint kStride = 512 / 4;

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer BufferA { vec4 a[]; };
layout(binding = 1) readonly buffer BufferB { vec4 b[]; };
layout(binding = 2) buffer BufferC { vec4 c[]; };

void main() {
  const uint row = 4 * gl_GlobalInvocationID.y;
  const uint column = gl_GlobalInvocationID.x;

  vec4 sums[4];
  [[unroll]] for (uint i = 0; i < 4; ++i)
    sums[i] = c[(row + i) * kStride + column];

  for (uint k = 0; k < kStride; ++k) {
    vec4 right[4];
    [[unroll]] for (uint i = 0; i < 4; ++i)
      right[i] = b[(4 * k + i) * kStride + column];
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      const vec4 left = a[(row + i) * kStride + k];
      [[unroll]] for (uint j = 0; j < 4; ++j)
        sums[i] = fma(vec4(left[j]), right[j], sums[i]);
    }
  }

  [[unroll]] for (uint i = 0; i < 4; ++i)
    c[(row + i) * kStride + column] = sums[i];
  barrier(); // Mapping a loop to threads ends it with one.
}
