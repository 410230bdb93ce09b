// Needs optional features: widens a byte through f16 and i64 to a double.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) readonly buffer A { int8_t a[]; };
layout(binding = 1) writeonly buffer B { double b[]; };

void main() { b[0] = double(int64_t(float16_t(a[0] + a[1])) << 33); }
