// RUN: tospirv-opt %s --pass-pipeline='builtin.module(tospirv.kernel(tospirv-merge-views))' \
// RUN:   --split-input-file --verify-diagnostics | FileCheck %s

// The default target allows four variables, so the two of binding 3 become one of words.
// CHECK: spirv.GlobalVariable @c {{.*}}rtarray<f32
// CHECK-NEXT: spirv.GlobalVariable @d {{.*}}rtarray<i32
// CHECK-NEXT: spirv.func
// CHECK: spirv.mlir.addressof @d
// CHECK-COUNT-2: spirv.Load "StorageBuffer" %{{.*}} : i32
// CHECK: spirv.CompositeConstruct {{.*}} -> vector<2xf32>
!floats = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
!pairs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<2xf32>, stride=8> [0])>, StorageBuffer>
tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [1, 1, 1]>} {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @a bind(0, 0) : !floats
    spirv.GlobalVariable @b bind(0, 1) : !floats
    spirv.GlobalVariable @c bind(0, 2) : !floats
    spirv.GlobalVariable @d bind(0, 3) : !floats
    spirv.GlobalVariable @pairs bind(0, 3) : !pairs
    spirv.func @kernel() "None" {
      %zero = spirv.Constant 0 : i32
      %buffer = spirv.mlir.addressof @pairs : !pairs
      %pointer = spirv.AccessChain %buffer[%zero, %zero]
          : !pairs, i32, i32 -> !spirv.ptr<vector<2xf32>, StorageBuffer>
      %pair = spirv.Load "StorageBuffer" %pointer : vector<2xf32>
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @kernel
  }
}

// -----

!floats = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
!pairs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<2xf32>, stride=8> [0])>, StorageBuffer>
tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [1, 1, 1]>} {
  // expected-error @below {{the kernel needs 5 storage blocks, but the target has 4}}
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @a bind(0, 0) : !floats
    spirv.GlobalVariable @b bind(0, 1) : !floats
    spirv.GlobalVariable @c bind(0, 2) : !floats
    spirv.GlobalVariable @d bind(0, 3) : !floats
    spirv.GlobalVariable @pairs bind(0, 4) : !pairs
  }
}
