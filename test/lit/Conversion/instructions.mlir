// The form of the output, where speed or a GPU's behaviour depends on it. The op matrix checks the results.
// RUN: tospirv-opt %s --convert-to-spirv=convert-gpu-modules=true --finish-spirv | FileCheck %s

gpu.module @kernels attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle, GroupNonUniformClustered, GroupNonUniformArithmetic], []>, #spirv.resource_limits<subgroup_size = 8>>} {
  // A shuffle whose flag is unused needs no lane id.
  // CHECK-NOT: SubgroupLocalInvocationId
  // CHECK-LABEL: spirv.func @subgroups
  // CHECK: spirv.Load "StorageBuffer"
  // CHECK-NEXT: spirv.GroupNonUniformShuffleXor
  // CHECK-NEXT: spirv.GroupNonUniformShuffle <Subgroup>
  // CHECK: spirv.GroupNonUniformFAdd <Subgroup> <ClusteredReduce>
  gpu.func @subgroups(%m: memref<f32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %one = arith.constant 1 : i32
    %width = arith.constant 8 : i32
    %x = memref.load %m[] : memref<f32>
    %y, %p = gpu.shuffle xor %x, %one, %width : f32
    %z, %q = gpu.shuffle idx %y, %one, %width : f32
    %r = gpu.subgroup_reduce add %z cluster(size = 4) : (f32) -> f32
    memref.store %r, %m[] : memref<f32>
    gpu.return
  }

  // A buffer of vectors keeps its wide accesses, and a loop needs no variable.
  // CHECK-LABEL: spirv.func @wide
  // CHECK-NOT: spirv.Variable
  // CHECK: spirv.mlir.loop -> vector<4xf32>
  // CHECK: spirv.Load "StorageBuffer" {{.*}} : vector<4xf32>
  // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
  gpu.func @wide(%m: memref<?xvector<4xf32>>, %n: index) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c1 = arith.constant 1 : index
    %zero = arith.constant dense<0.0> : vector<4xf32>
    %r = scf.for %i = %c1 to %n step %c1 iter_args(%sum = %zero) -> vector<4xf32> {
      %x = memref.load %m[%i] : memref<?xvector<4xf32>>
      %y = arith.addf %sum, %x : vector<4xf32>
      scf.yield %y : vector<4xf32>
    }
    gpu.barrier
    memref.store %r, %m[%n] : memref<?xvector<4xf32>>
    gpu.return
  }

  // Whole words of emulated elements are stored without atomics.
  // CHECK-LABEL: spirv.func @halves
  // CHECK-NOT: spirv.Atomic
  // CHECK: spirv.Store "StorageBuffer" {{.*}} : vector<2xi32>
  gpu.func @halves(%m: memref<2xvector<4xf16>>, %n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %ones = arith.constant dense<1.0> : vector<4xf16>
    memref.store %ones, %m[%n] : memref<2xvector<4xf16>>
    gpu.return
  }

  // Bytes that are only seen as floats become floats.
  // CHECK: spirv.GlobalVariable {{.*}}!spirv.array<16 x f32>{{.*}}, Workgroup>
  // CHECK: spirv.func @pool
  gpu.func @pool(%x: f32, %n: index) workgroup(%bytes: memref<64xi8, #gpu.address_space<workgroup>>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c16 = arith.constant 16 : index
    %floats = memref.view %bytes[%c16][] : memref<64xi8, #gpu.address_space<workgroup>> to memref<12xf32, #gpu.address_space<workgroup>>
    memref.store %x, %floats[%n] : memref<12xf32, #gpu.address_space<workgroup>>
    gpu.return
  }
}
