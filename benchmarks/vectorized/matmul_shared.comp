// C += A * B, with the schedule of matmul_shared.mlir. Columns and strides count vec4s.
//
// As in that schedule, every invocation copies both tiles whole, and C is updated in memory.
#version 450
#extension GL_EXT_control_flow_attributes : require

const uint kStride = 512 / 4;

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer BufferA { vec4 a[]; };
layout(binding = 1) readonly buffer BufferB { vec4 b[]; };
layout(binding = 2) buffer BufferC { vec4 c[]; };

shared vec4 tileA[32][4];
shared vec4 tileB[16][8];

void main() {
  const uvec2 group = gl_WorkGroupID.xy, thread = gl_LocalInvocationID.xy;
  const uint row = 4 * gl_GlobalInvocationID.y;
  const uint column = gl_GlobalInvocationID.x;

  for (uint slab = 0; slab < kStride; slab += 4) {
    barrier();
    for (uint i = 0; i < 32; ++i)
      for (uint j = 0; j < 4; ++j)
        tileA[i][j] = a[(32 * group.y + i) * kStride + slab + j];
    barrier();
    for (uint i = 0; i < 16; ++i)
      for (uint j = 0; j < 8; ++j)
        tileB[i][j] = b[(4 * slab + i) * kStride + 8 * group.x + j];
    barrier();

    for (uint k = 0; k < 4; ++k) {
      vec4 right[4];
      [[unroll]] for (uint i = 0; i < 4; ++i)
        right[i] = tileB[4 * k + i][thread.x];
      [[unroll]] for (uint i = 0; i < 4; ++i) {
        const vec4 left = tileA[4 * thread.y + i][k];
        vec4 sum = c[(row + i) * kStride + column];
        [[unroll]] for (uint j = 0; j < 4; ++j)
          sum = fma(vec4(left[j]), right[j], sum);
        c[(row + i) * kStride + column] = sum;
      }
    }
    barrier();
  }
}
