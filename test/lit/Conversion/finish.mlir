// RUN: tospirv-opt %s --split-input-file --convert-to-spirv=convert-gpu-modules=true --finish-spirv | FileCheck %s
// Finishing twice changes nothing.
// RUN: tospirv-opt %s --split-input-file --convert-to-spirv=convert-gpu-modules=true --finish-spirv --finish-spirv | FileCheck %s

// Only what is used is required.
// CHECK: spirv.module @__spv__abi Logical GLSL450 requires #spirv.vce<v1.0, [Shader, SignedZeroInfNanPreserve], [SPV_KHR_float_controls, SPV_KHR_storage_buffer_storage_class]>
// CHECK: @k_arg_0 bind(0, 0) {non_writable} :
// CHECK: @k_arg_1 bind(0, 0) {non_writable} :
// CHECK: @k_arg_2 bind(0, 1) {aliased} :
// CHECK: @k_arg_3 bind(0, 1) {aliased, non_writable} :
// CHECK: @k_arg_6 bind(0, 6) : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
// CHECK: @k_push_constants : !spirv.ptr<!spirv.struct<(i32 [0], i32 [8])>, PushConstant>
// CHECK: spirv.func @k()
// CHECK: spirv.EntryPoint "GLCompute" @k{{$}}
// CHECK: spirv.ExecutionMode @k "LocalSize", 64, 1, 1
// CHECK: spirv.ExecutionMode @k "SignedZeroInfNanPreserve", 32
// CHECK-NEXT: }
gpu.module @abi [#spirv.target_env<#spirv.vce<v1.5, [Shader, Int64, Float16, SignedZeroInfNanPreserve], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_float_controls]>, #spirv.resource_limits<>>] {
  gpu.func @k(
      %a: memref<?xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>, tospirv.read_only},
      %b: memref<?xvector<4xf32>> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>, tospirv.read_only},
      %c: memref<?xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>},
      %d: memref<?xi32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>, tospirv.read_only},
      %i: index {tospirv.push_constant_offset = 8 : i32},
      %unused: i32 {tospirv.push_constant_offset = 0 : i32},
      %by: f32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
    %x = memref.load %a[%i] : memref<?xf32>
    %y = arith.mulf %x, %by : f32
    memref.store %y, %c[%i] : memref<?xf32>
    gpu.return
  }
}

// -----

// The target has float controls by its version alone. From 1.4 on, the entry point lists every
// variable of its call tree.
// CHECK: spirv.module @__spv__core Logical GLSL450 requires #spirv.vce<v1.4, [Shader, GroupNonUniform, SignedZeroInfNanPreserve], []>
// CHECK: spirv.EntryPoint "GLCompute" @k, @k_arg_0, @k_push_constants, @__builtin__SubgroupLocalInvocationId__
gpu.module @core [#spirv.target_env<#spirv.vce<v1.6, [Shader, GroupNonUniform, SignedZeroInfNanPreserve], []>, #spirv.resource_limits<>>] {
  func.func @lane() -> index {
    %i = gpu.lane_id
    return %i : index
  }
  gpu.func @k(%m: memref<64xf32>, %x: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), PushConstant>})
      kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = func.call @lane() : () -> index
    memref.store %x, %m[%i] : memref<64xf32>
    gpu.return
  }
}

// -----

// A barrier orders a buffer only if that is coherent, which matters where it is both read and written.
// CHECK: spirv.module @__spv__exchange
// CHECK: @k_arg_0 bind(0, 0) {coherent} :
// CHECK: @k_arg_1 bind(0, 1) :
// CHECK: @k_arg_2 bind(0, 2) {aliased, coherent} :
gpu.module @exchange [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%both: memref<8xi32>, %written: memref<8xi32>, %alias: memref<8xi32> {tospirv.aliased})
      kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %i = gpu.thread_id x
    %x = memref.load %alias[%i] : memref<8xi32>
    memref.store %x, %both[%i] : memref<8xi32>
    gpu.barrier
    %y = memref.load %both[%c0] : memref<8xi32>
    memref.store %y, %written[%i] : memref<8xi32>
    gpu.return
  }
}
