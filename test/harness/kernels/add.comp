// c[i] = a[i] + b[i] + addend, for i < count.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) readonly buffer B { int b[]; };
layout(binding = 2) writeonly buffer C { int c[]; };
layout(push_constant) uniform Constants { int count; int addend; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < count)
    c[i] = a[i] + b[i] + addend;
}
