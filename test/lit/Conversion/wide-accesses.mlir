// How many instructions a vector access takes. test/execution/types/test_wide_accesses.py checks
// the results.

// RUN: tospirv-opt %s --convert-to-spirv='convert-gpu-modules=true verify-phases' --finish-spirv \
// RUN:   | sed '/^  gpu.module/,$d' | grep -E 'spirv.func|spirv.(Load|Store) "(Storage|Work)' \
// RUN:   | FileCheck %s

!shared = memref<256xf32, #gpu.address_space<workgroup>>
!tile = memref<2x4xf32, strided<[64, 1], offset: ?>>
#abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, Int64], [SPV_KHR_storage_buffer_storage_class]>,
    #spirv.resource_limits<>>} {
  gpu.module @kernels {
    // CHECK-LABEL: spirv.func @stated
    // CHECK-NEXT: spirv.Load {{.*}} : i32
    // CHECK-NEXT: spirv.Load {{.*}} : vector<4xf32>
    // CHECK-NEXT: spirv.Store {{.*}} : vector<4xf32>
    gpu.func @stated(%m: memref<?xf32>, %i: index) kernel attributes {spirv.entry_point_abi = #abi} {
      %v = vector.load %m[%i] {alignment = 16} : memref<?xf32>, vector<4xf32>
      %square = arith.mulf %v, %v : vector<4xf32>
      vector.store %square, %m[%i] {alignment = 16} : memref<?xf32>, vector<4xf32>
      gpu.return
    }

    // The alignment follows from a loop, an affine map and a view. A transposed read has the same
    // rows in memory as a plain one.
    // CHECK-NEXT: spirv.func @inferred
    // CHECK-NEXT: spirv.Load {{.*}} : vector<4xf32>
    // CHECK-NEXT: spirv.Load {{.*}} : vector<4xf32>
    // CHECK-COUNT-4: spirv.Store {{.*}} : vector<2xf32>
    gpu.func @inferred(%in: memref<64x64xf32>, %out: memref<64x64xf32>) kernel
        attributes {spirv.entry_point_abi = #abi} {
      %c0 = arith.constant 0 : index
      %c4 = arith.constant 4 : index
      %c64 = arith.constant 64 : index
      %pad = ub.poison : f32
      %id = gpu.thread_id x
      %row = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%id]
      scf.for %column = %c0 to %c64 step %c4 {
        %tile = memref.subview %in[%row, %column] [2, 4] [1, 1] : memref<64x64xf32> to !tile
        %v = vector.transfer_read %tile[%c0, %c0], %pad
            {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>}
            : !tile, vector<4x2xf32>
        vector.store %v, %out[%column, %row] : memref<64x64xf32>, vector<4x2xf32>
      }
      gpu.return
    }

    // Two buffers change places in each iteration, and an offset grows.
    // CHECK-NEXT: spirv.func @carried
    // CHECK-COUNT-2: spirv.Load {{.*}} : vector<4xf32>
    // CHECK-COUNT-2: spirv.Store {{.*}} : vector<4xf32>
    gpu.func @carried(%a: memref<256xf32>, %b: memref<256xf32>) kernel
        attributes {spirv.entry_point_abi = #abi} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %r:3 = scf.for %j = %c0 to %c4 step %c1 iter_args(%from = %a, %to = %b, %at = %c0)
          -> (memref<256xf32>, memref<256xf32>, index) {
        %next = arith.addi %at, %c4 : index
        %v = vector.load %from[%at] : memref<256xf32>, vector<4xf32>
        vector.store %v, %to[%next] : memref<256xf32>, vector<4xf32>
        scf.yield %to, %from, %next : memref<256xf32>, memref<256xf32>, index
      }
      gpu.return
    }

    // In vectors, this buffer would take 4 GiB. A word size may be any number.
    // CHECK-NEXT: spirv.func @extremes
    // CHECK-COUNT-2: spirv.Load {{.*}} : f32
    // CHECK-NEXT: spirv.Store {{.*}} : vector<2xf32>
    gpu.func @extremes(%in: memref<1073741823xf32>, %out: memref<2xf32>) kernel
        attributes {spirv.entry_point_abi = #abi} {
      %c0 = arith.constant 0 : index
      %v = vector.load %in[%c0] : memref<1073741823xf32>, vector<2xf32>
      vector.store %v, %out[%c0] {tospirv.word_size = 99999999999999999999 : i128} : memref<2xf32>, vector<2xf32>
      gpu.return
    }

    // CHECK-NEXT: spirv.func @unaligned
    // CHECK-NEXT: spirv.Load {{.*}} : f32
    // CHECK-NEXT: spirv.Load {{.*}} : f32
    // CHECK-NEXT: spirv.Store {{.*}} : f32
    // CHECK-NEXT: spirv.Store {{.*}} : f32
    gpu.func @unaligned(%in: memref<256xf32>, %out: memref<256xf32>) kernel
        attributes {spirv.entry_point_abi = #abi} {
      %i = gpu.thread_id x
      %v = vector.load %in[%i] : memref<256xf32>, vector<2xf32>
      vector.store %v, %out[%i] : memref<256xf32>, vector<2xf32>
      gpu.return
    }

    // A scalar access to the same memory takes one component.
    // CHECK-NEXT: spirv.func @mixed
    // CHECK-NEXT: spirv.Load "StorageBuffer" {{.*}} : f32
    // CHECK-NEXT: spirv.Store "Workgroup" {{.*}} : f32
    // CHECK-NEXT: spirv.Load "Workgroup" {{.*}} : vector<4xf32>
    // CHECK-NEXT: spirv.Store "StorageBuffer" {{.*}} : vector<4xf32>
    gpu.func @mixed(%m: memref<256xf32>) workgroup(%shared: !shared) kernel
        attributes {spirv.entry_point_abi = #abi} {
      %c4 = arith.constant 4 : index
      %i = gpu.thread_id x
      %x = memref.load %m[%i] : memref<256xf32>
      memref.store %x, %shared[%i] : !shared
      gpu.barrier
      %at = arith.muli %i, %c4 : index
      %v = vector.load %shared[%at] : !shared, vector<4xf32>
      vector.store %v, %m[%at] : memref<256xf32>, vector<4xf32>
      gpu.return
    }

    // Scalars that the target lacks are packed into words, and need no atomics.
    // CHECK-NEXT: spirv.func @packed
    // CHECK-NEXT: spirv.Load {{.*}} : vector<4xi32>
    // CHECK-NEXT: spirv.Store {{.*}} : vector<2xi64>
    gpu.func @packed(%in: memref<64x8xf16>, %out: memref<64x8xf16>) kernel
        attributes {spirv.entry_point_abi = #abi} {
      %c0 = arith.constant 0 : index
      %i = gpu.thread_id x
      %v = vector.load %in[%i, %c0] : memref<64x8xf16>, vector<8xf16>
      vector.store %v, %out[%i, %c0] {tospirv.word_size = 8} : memref<64x8xf16>, vector<8xf16>
      gpu.return
    }

    // A row that may be cut short is wide where it is whole.
    // CHECK-NEXT: spirv.func @edge
    // CHECK-NEXT: spirv.Store {{.*}} : vector<2xf32>
    // CHECK-NEXT: spirv.Store {{.*}} : f32
    // CHECK-NEXT: spirv.Store {{.*}} : f32
    // CHECK-NOT: spirv
    gpu.func @edge(%m: memref<101xf32>) kernel attributes {spirv.entry_point_abi = #abi} {
      %c2 = arith.constant 2 : index
      %ones = arith.constant dense<1.0> : vector<2xf32>
      %i = gpu.thread_id x
      %at = arith.muli %i, %c2 : index
      vector.transfer_write %ones, %m[%at] : vector<2xf32>, memref<101xf32>
      gpu.return
    }
  }
}
