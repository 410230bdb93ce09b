// Buffer copy, one vec4 per invocation: the bandwidth baseline for elementwise kernels.
//
// Bindings (set 0): 0 = source, 1 = destination.
// Size:             a multiple of 4096 bytes; there is no bounds check.
// Dispatch:         (X, Y, 1) workgroups of 256 x 1 x 1 with X * Y = bytes / 4096 and
//                   X, Y <= 65535; 64 MiB is (4096, 4, 1).
// Build:            glslangValidator -V --target-env vulkan1.1 copy.comp
//
// Bandwidth counts bytes read plus bytes written.
#version 450

layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { vec4 source[]; };
layout(binding = 1) writeonly buffer Destination { vec4 destination[]; };

void main() {
  const uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  const uint i = group * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
  destination[i] = source[i];
}
