// RUN: tospirv-opt %s --tospirv-extract-kernel --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=@body --implicit-check-not=tospirv.checked

module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32>} {
  // The host computes only the grid, and the device what the launch captured.
  // CHECK-LABEL: tospirv.kernel @split
  // CHECK: func.func @workgroups(%{{.*}}: memref<?xindex>, %[[N:.*]]: index)
  // CHECK-NOT: arith.muli
  // CHECK: return %[[N]], %c1, %c1
  // CHECK: gpu.func @main(%{{.*}}: memref<?xindex>, %{{.*}}: index) kernel
  // CHECK-SAME: known_block_size = array<i32: 8, 1, 1>
  // CHECK: %[[SQUARE:.*]] = arith.muli
  // CHECK: %[[BLOCK:.*]] = gpu.block_id x
  // CHECK: memref.store %[[SQUARE]], %{{.*}}[%[[BLOCK]]]
  // CHECK: cf.assert %{{.*}}, "too far"
  tospirv.kernel @split {
    func.func @body(%out: memref<?xindex>, %n: index) {
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %square = arith.muli %n, %n : index
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
        %fits = arith.cmpi ult, %tx, %n : index
        %value = tospirv.checked %square, %fits, "too far" : index, i1
        memref.store %value, %out[%bx] : memref<?xindex>
        gpu.terminator
      }
      return
    }
  }

  // CHECK-LABEL: tospirv.kernel @empty
  // CHECK: return %c0
  // CHECK: gpu.func @main
  tospirv.kernel @empty {
    func.func @body(%out: memref<?xindex>, %n: index) {
      %c1 = arith.constant 1 : index
      return
    }
  }
}

// -----

module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32>} {
  // expected-error @below {{expected one gpu.launch in the kernel's body}}
  tospirv.kernel @two {
    func.func @body(%out: memref<?xindex>, %n: index) {
      %c1 = arith.constant 1 : index
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
        gpu.terminator
      }
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
        gpu.terminator
      }
      return
    }
  }
}

// -----

module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32>} {
  tospirv.kernel @async {
    func.func @body(%out: memref<?xindex>, %n: index) {
      %c1 = arith.constant 1 : index
      // expected-error @below {{only a synchronous launch without clusters is supported}}
      %token = gpu.launch async blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
        gpu.terminator
      }
      return
    }
  }
}

// -----

module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32>} {
  tospirv.kernel @dynamic {
    func.func @body(%out: memref<?xindex>, %n: index) {
      %c1 = arith.constant 1 : index
      // expected-error @below {{the workgroup size of a SPIR-V kernel is fixed, so it must be made of positive constants}}
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
                 threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
        gpu.terminator
      }
      return
    }
  }
}
