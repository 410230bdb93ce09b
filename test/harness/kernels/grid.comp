// Each invocation adds 1 and its own number to its cell, in a grid of width by height by any depth.
// The one for which that sum is fault[0] fails with the first message.
#version 450
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0) buffer Cells { uint cells[]; };
layout(binding = 1) readonly buffer Fault { uint fault[]; };
layout(binding = 2) writeonly buffer Status { uint status; };
layout(push_constant) uniform Constants { uint width; uint height; };

void main() {
  uvec3 id = gl_GlobalInvocationID;
  uint i = (id.z * height + id.y) * width + id.x;
  uvec3 same = gl_WorkGroupID * gl_WorkGroupSize + gl_LocalInvocationID;
  cells[i] += 1 + (same.z * height + same.y) * width + same.x;
  if (i + 1 == fault[0])
    status = 1;
}
