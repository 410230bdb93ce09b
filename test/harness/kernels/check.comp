// Fails with message a[0] - 1, unless a[0] is 0.
#version 450
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) writeonly buffer Status { uint status; };

void main() {
  if (a[0] != 0)
    status = a[0];
}
