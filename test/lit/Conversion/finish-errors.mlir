// RUN: tospirv-opt %s --finish-spirv --split-input-file --verify-diagnostics

spirv.module Logical GLSL450 {
  // expected-error@+1 {{argument 0 of kernel 'k' has neither spirv.interface_var_abi nor tospirv.push_constant_offset}}
  spirv.func @k(%x: f32) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error@+1 {{argument 1 of kernel 'k' overlaps another push constant at offset 2}}
  spirv.func @k(%x: f32 {tospirv.push_constant_offset = 0 : i32}, %y: f32 {tospirv.push_constant_offset = 2 : i32}) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error@+1 {{has the push-constant offset -4, which is not between 0 and 65535}}
  spirv.func @k(%x: f32 {tospirv.push_constant_offset = -4 : i32}) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error@+1 {{is a push constant, so it must be a number or a vector}}
  spirv.func @k(%x: !spirv.array<2 x f32> {tospirv.push_constant_offset = 0 : i32}) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error@+1 {{which cannot be bound; pass a number or a buffer}}
  spirv.func @k(%x: !spirv.ptr<f32, Workgroup> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error@+1 {{the workgroup size of kernel 'k' must be up to three positive numbers}}
  spirv.func @k() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [0, 1, 1]>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error@+1 {{kernel 'k' has no body}}
  spirv.func @k() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>, linkage_attributes = #spirv.linkage_attributes<linkage_name = "k", linkage_type = <Import>>}
}

// -----

spirv.module Logical GLSL450 {
  // expected-error@+1 {{'spirv.GlobalVariable' needs the capability Float64, which the target lacks}}
  spirv.GlobalVariable @g : !spirv.ptr<f64, Private>
}

// -----

// expected-error@+1 {{the SPIR-V module is invalid}}
spirv.module Logical GLSL450 {
  spirv.func @k() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.ControlBarrier <CrossDevice>, <CrossDevice>, <None>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error@+1 {{'spirv.GlobalVariable' needs the capability}}
  spirv.GlobalVariable @g built_in("SubgroupEqMask") : !spirv.ptr<vector<4xi32>, Input>
}
