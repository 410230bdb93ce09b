// Where we correct one of upstream's patterns, that pattern never takes the op, even if ours cannot.
// RUN: split-file %s %t
// RUN: tospirv-opt %t/refused.mlir --convert-to-spirv --split-input-file --verify-diagnostics
// RUN: tospirv-opt %t/uncut.mlir --convert-to-spirv=run-vector-unrolling=false | FileCheck %s --check-prefix=UNCUT
// RUN: tospirv-opt %t/opencl.mlir --convert-to-spirv=convert-gpu-modules --finish-spirv | FileCheck %s --check-prefix=OPENCL
// RUN: tospirv-opt %t/gathered.mlir --load-dialect-plugin=%build_dir/lib/ToyPlugin.so \
// RUN:   --pass-pipeline='builtin.module(toy-gather)' | FileCheck %s --check-prefix=GATHERED

//--- refused.mlir
// Upstream would use a subgroup instruction with the scope of a workgroup, which Vulkan forbids.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>} {
  func.func @divergent(%takes_part: i1, %x: i32) {
    scf.if %takes_part {
      // expected-error@+1 {{which all invocations of the workgroup must reach; mark it uniform if they do}}
      %0 = gpu.all_reduce add %x {} : (i32) -> i32
    }
    return
  }
}

// -----

// Our pattern is rolled back for lack of a capability. Upstream would use OpGroupIAdd, which core Vulkan lacks.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Groups, GroupNonUniformBallot], [SPV_AMD_shader_ballot]>, #spirv.resource_limits<>>} {
  func.func @rolled_back(%x: i32) -> i32 {
    // expected-error@+1 {{needs the capability GroupNonUniformArithmetic}}
    %0 = gpu.subgroup_reduce add %x uniform : (i32) -> i32
    return %0 : i32
  }
}

// -----

// Upstream would skip NaN.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses, Groups], []>, #spirv.resource_limits<>>} {
  func.func @maximum(%x: f32) -> f32 {
    // expected-error@+1 {{the workgroup size is unknown here}}
    %0 = gpu.all_reduce maximumf %x uniform {} : (f32) -> f32
    return %0 : f32
  }
}

//--- uncut.mlir
// UNCUT: spirv.FAdd {{.*}} {no_contraction} : f32
func.func @one_element(%x: vector<1xf32>) -> vector<1xf32> {
  %y = arith.addf %x, %x : vector<1xf32>
  return %y : vector<1xf32>
}

//--- opencl.mlir
// Upstream's remainder and maximum are as wrong in OpenCL as in Vulkan. Its uniform reduction is right there.
// Its capability is part of SPIR-V 1.0, although MLIR lists an extension for it.
// OPENCL: requires #spirv.vce<v1.0, [Addresses, Kernel, Groups], []>
// OPENCL-LABEL: spirv.func @kernel
// OPENCL: spirv.SDiv
// OPENCL: spirv.GroupIAdd <Subgroup> <Reduce>
// OPENCL-NOT: spirv.CL.fmax
// OPENCL: spirv.FOrdEqual
// OPENCL: spirv.Select
// OPENCL: spirv.CL.fmin
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Groups], []>, #spirv.resource_limits<>>] {
  gpu.func @kernel(%ints: memref<?xi32>, %floats: memref<?xf32>, %a: i32, %b: i32, %x: f32, %y: f32) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %id = gpu.thread_id x
    %rest = arith.remsi %a, %b : i32
    %sum = gpu.subgroup_reduce add %rest uniform : (i32) -> i32
    memref.store %sum, %ints[%id] : memref<?xi32>
    %larger = arith.maximumf %x, %y : f32
    %smaller = arith.minimumf %larger, %y fastmath<nnan,nsz> : f32
    memref.store %smaller, %floats[%id] : memref<?xf32>
    gpu.return
  }
}

//--- gathered.mlir
// A pass that takes only the Convert hooks expands nothing. The ops that upstream would get wrong stay.
!words = memref<8xi32, #spirv.storage_class<StorageBuffer>>
!bytes = memref<8xi8, #spirv.storage_class<StorageBuffer>>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Float16], []>, #spirv.resource_limits<>>} {
  // GATHERED-LABEL: spirv.func @indices
  // GATHERED: index.ceildivs
  // GATHERED: index.floordivs
  // GATHERED: index.rems
  // GATHERED: arith.index_cast
  // GATHERED: spirv.IAdd
  func.func @indices(%a: index, %b: index, %p: i1) {
    %0 = index.ceildivs %a, %b
    %1 = index.floordivs %a, %b
    %2 = index.rems %a, %b
    %3 = arith.index_cast %p : i1 to index
    %4 = index.add %a, %b
    return
  }

  // GATHERED-LABEL: spirv.func @floats
  // GATHERED: arith.remf
  // GATHERED: spirv.FRem
  // GATHERED: arith.truncf
  // GATHERED: vector.reduction <maximumf>
  // GATHERED: spirv.Dot
  func.func @floats(%x: f32, %y: f32, %v: vector<4xf32>) {
    %0 = arith.remf %x, %y : f32
    %1 = arith.remf %x, %y fastmath<afn> : f32
    %2 = arith.truncf %x upward : f32 to f16
    %3 = vector.reduction <maximumf>, %v : vector<4xf32> into f32
    %4 = vector.reduction <add>, %v fastmath<reassoc> : vector<4xf32> into f32
    return
  }

  // GATHERED-LABEL: spirv.func @memory
  // GATHERED: vector.load
  // GATHERED: vector.store
  // GATHERED: memref.atomic_rmw
  func.func @memory(%words: !words, %bytes: !bytes, %i: index, %byte: i8) {
    %0 = vector.load %words[%i] : !words, vector<4xi32>
    vector.store %0, %words[%i] : !words, vector<4xi32>
    %1 = memref.atomic_rmw addi %byte, %bytes[%i] : (i8, !bytes) -> i8
    return
  }
}
