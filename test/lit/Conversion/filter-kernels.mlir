// What a filter converts in a gpu.module, and what it holds back. test/execution/filter converts
// the rest afterward, and runs the result.
// RUN: split-file %s %t
// RUN: tospirv-opt %t/listed.mlir --convert-to-spirv=filter-dialects=gpu | FileCheck %s --check-prefix=GPU
// RUN: tospirv-opt %t/listed.mlir --convert-to-spirv=filter-dialects=memref | FileCheck %s --check-prefix=MEMREF
// RUN: tospirv-opt %t/listed.mlir --pass-pipeline='builtin.module(gpu.module(convert-to-spirv{filter-dialects=memref}))' \
// RUN:   | FileCheck %s --check-prefix=MEMREF
// RUN: tospirv-opt %t/listed.mlir --pass-pipeline='builtin.module(gpu.module(gpu.func(convert-to-spirv{filter-dialects=memref})))' \
// RUN:   | FileCheck %s --check-prefix=MEMREF
// RUN: tospirv-opt %t/held.mlir --convert-to-spirv=filter-dialects=gpu,memref,arith \
// RUN:   | FileCheck %s --check-prefix=HELD --implicit-check-not=tospirv.held
// RUN: tospirv-opt %t/launched.mlir --convert-to-spirv=filter-dialects=gpu,func,memref,arith \
// RUN:   | FileCheck %s --check-prefix=LAUNCHED
// RUN: tospirv-opt %t/named.mlir --convert-to-spirv=filter-dialects=arith --mlir-print-op-generic \
// RUN:   | FileCheck %s --check-prefix=NAMED
// RUN: tospirv-opt %t/long.mlir --convert-to-spirv=filter-dialects=gpu,vector,memref -o %t/long.half.mlir
// RUN: FileCheck %s --check-prefix=LONG < %t/long.half.mlir
// RUN: tospirv-opt %t/long.half.mlir --convert-to-spirv=convert-gpu-modules | FileCheck %s --check-prefix=LONG-REST
// RUN: tospirv-opt %t/atomic.mlir --convert-to-spirv=filter-dialects=arith,scf | FileCheck %s --check-prefix=ATOMIC
// RUN: tospirv-opt %t/atomic.mlir --convert-to-spirv=filter-dialects=arith,scf,memref -o %t/atomic.half.mlir
// RUN: FileCheck %s --check-prefix=ATOMIC < %t/atomic.half.mlir
// RUN: tospirv-opt %t/atomic.half.mlir --convert-to-spirv | FileCheck %s --check-prefix=ATOMIC-REST

//--- listed.mlir
// The module holds ops that are not SPIR-V, so it stays.
// GPU: gpu.module @kernels
// GPU: gpu.func @square
// GPU: spirv.Load "Input"
// GPU: builtin.unrealized_conversion_cast %{{.*}} : i32 to index
// GPU: memref.load
// GPU: gpu.return

// Only the target in the module's list has storage buffers, and f16 in them.
// MEMREF: gpu.global_id
// MEMREF: spirv.Load "StorageBuffer" %{{.*}} : f16
// MEMREF: arith.mulf
// MEMREF: spirv.Store "StorageBuffer"
module attributes {gpu.container_module} {
  gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader, Float16, StorageBuffer16BitAccess], []>, #spirv.resource_limits<>>] {
    gpu.func @square(%values: memref<256xf16>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      %i = gpu.global_id x
      %value = memref.load %values[%i] : memref<256xf16>
      %square = arith.mulf %value, %value : f16
      memref.store %square, %values[%i] : memref<256xf16>
      gpu.return
    }
  }
}

//--- held.mlir
// The type of %rows waits for the vector.load, and with it all ops on %rows, and the function.
// HELD: gpu.func @add(%{{.*}}: memref<8x4xf32>, %{{.*}}: memref<8xf32, #spirv.storage_class<StorageBuffer>>)
// HELD: memref.subview
// HELD: vector.load
// HELD: memref.load
// HELD: spirv.FAdd
// HELD: spirv.Store
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @add(%rows: memref<8x4xf32>, %sums: memref<8xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      %c0 = arith.constant 0 : index
      %i = gpu.thread_id x
      %row = memref.subview %rows[%i, 0] [1, 4] [1, 1] : memref<8x4xf32> to memref<4xf32, strided<[1], offset: ?>>
      %all = vector.load %row[%c0] : memref<4xf32, strided<[1], offset: ?>>, vector<4xf32>
      %first = memref.load %rows[%i, %c0] : memref<8x4xf32>
      %last = vector.extract %all[3] : f32 from vector<4xf32>
      %sum = arith.addf %first, %last : f32
      memref.store %sum, %sums[%i] : memref<8xf32>
      gpu.return
    }
  }
}

//--- launched.mlir
// A kernel keeps the signature that its launch gives it.
// LAUNCHED: gpu.func @fill(%{{.*}}: memref<8xf32>, %{{.*}}: f16, %{{.*}}: tensor<2xf32>) kernel
// LAUNCHED: spirv.Load "Input"
// LAUNCHED: memref.store
// LAUNCHED: gpu.launch_func @kernels::@fill
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @fill(%m: memref<8xf32>, %x: f16, %unused: tensor<2xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      %i = gpu.thread_id x
      %wide = arith.extf %x : f16 to f32
      memref.store %wide, %m[%i] : memref<8xf32>
      gpu.return
    }
  }
  func.func @host(%m: memref<8xf32>, %x: f16, %t: tensor<2xf32>, %n: index) {
    gpu.launch_func @kernels::@fill blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<8xf32>, %x : f16, %t : tensor<2xf32>)
    return
  }
}

//--- named.mlir
// The verifier of a named Linalg op demands its usual body.
// NAMED: "arith.mulf"
// NAMED: "arith.addf"
func.func @square(%a: memref<2x2xf32>, %b: memref<2x2xf32>) {
  linalg.matmul ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%b : memref<2x2xf32>)
  return
}

//--- long.mlir
// That goes for a long vector too, which the last run passes in one buffer.
// LONG: gpu.func @pick(%{{.*}}: vector<8xf32>, %{{.*}}: memref<8xf32>) kernel
// LONG-REST: spirv.func @pick(%{{.*}}: !spirv.ptr<{{.*}}<(0, 0)>}, %{{.*}}: !spirv.ptr<{{.*}}<(0, 1)>})
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @pick(%v: vector<8xf32>, %m: memref<8xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      %i = gpu.thread_id x
      %x = vector.extract %v[5] : f32 from vector<8xf32>
      memref.store %x, %m[%i] : memref<8xf32>
      gpu.return
    }
  }
  func.func @host(%v: vector<8xf32>, %m: memref<8xf32>, %n: index) {
    gpu.launch_func @kernels::@pick blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%v : vector<8xf32>, %m : memref<8xf32>)
    return
  }
}

//--- atomic.mlir
// The body of an atomic update may not store, as a converted scf.if would. So it waits with the
// update, whether memref is left out or the memory waits for the vector.store.
// ATOMIC: memref.generic_atomic_rmw
// ATOMIC: arith.cmpi
// ATOMIC: scf.if
// ATOMIC-REST: spirv.AtomicCompareExchange
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @count_up_to(%m: memref<8xi32>, %i: index, %limit: i32, %v: vector<2xi32>) {
    vector.store %v, %m[%i] : memref<8xi32>, vector<2xi32>
    %r = memref.generic_atomic_rmw %m[%i] : memref<8xi32> {
    ^bb0(%old: i32):
      %below = arith.cmpi ult, %old, %limit : i32
      %new = scf.if %below -> i32 {
        %one = arith.constant 1 : i32
        %next = arith.addi %old, %one : i32
        scf.yield %next : i32
      } else {
        scf.yield %old : i32
      }
      memref.atomic_yield %new : i32
    }
    return
  }
}
