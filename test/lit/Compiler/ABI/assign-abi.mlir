// RUN: tospirv-opt %s --tospirv-assign-abi --split-input-file --verify-diagnostics | FileCheck %s

// The unused array is dropped, the i64 takes two push constants, and the assertion a status word.
// CHECK-LABEL: tospirv.kernel @kernel
// CHECK-SAME: workgroup_size = [64, 1, 1] bindings = [<write = true>] push_constants = [index, i32, i32] assertions = ["not positive"]
// CHECK-NOT: @workgroups
// CHECK: memref.atomic_rmw maxu
// CHECK: func.func @main
// CHECK: %[[HIGH:.*]] = arith.shrsi %arg3
// CHECK: tospirv.dispatch @kernel[%arg2, %arg2, %arg2]{{ ?}}(%arg1 : memref<?xi64>) push(%arg2, %arg3, %[[HIGH]] :
tospirv.kernel @kernel {
  func.func @workgroups(%unused: memref<?xi64>, %out: memref<?xi64>, %n: index, %x: i64)
      -> (index, index, index) {
    return %n, %n, %n : index, index, index
  }
  gpu.module @code {
    gpu.func @kernel(%unused: memref<?xi64>, %out: memref<?xi64>, %n: index, %x: i64) kernel
        attributes {known_block_size = array<i32: 64, 1, 1>} {
      %zero = arith.constant 0 : i64
      %ok = arith.cmpi sgt, %x, %zero : i64
      cf.assert %ok, "not positive"
      memref.store %x, %out[%n] : memref<?xi64>
      gpu.return
    }
  }
}
func.func @main(%a: memref<?xi64>, %b: memref<?xi64>, %n: index, %x: i64) {
  tospirv.launch @kernel(%a, %b, %n, %x) : memref<?xi64>, memref<?xi64>, index, i64
  return
}

// -----

tospirv.kernel @kernel {
  gpu.module @code {
    // expected-error @below {{the kernel has no workgroup size}}
    gpu.func @kernel() kernel {
      gpu.return
    }
  }
}

// -----

tospirv.kernel @kernel {
  gpu.module @code {
    // expected-error @below {{exceeds the target's limits}}
    gpu.func @kernel() kernel
        attributes {known_block_size = array<i32: 64, 4, 1>} {
      gpu.return
    }
  }
}

// -----

tospirv.kernel @kernel {
  gpu.module @code {
    // expected-error @below {{a kernel takes memrefs, integers and floats, not 'vector<2xf32>'}}
    gpu.func @kernel(%v: vector<2xf32>) kernel
        attributes {known_block_size = array<i32: 1, 1, 1>} {
      gpu.return
    }
  }
}

// -----

!array = memref<4xf32>
tospirv.kernel @kernel {
  gpu.module @code {
    // expected-error @below {{the kernel needs 5 storage buffers, but the target has 4}}
    gpu.func @kernel(%a: !array, %b: !array, %c: !array, %d: !array, %e: !array) kernel
        attributes {known_block_size = array<i32: 1, 1, 1>} {
      gpu.return
    }
  }
}

// -----

// expected-error @below {{expected a kernel function in a gpu.module}}
tospirv.kernel @kernel {
  func.func @body() {
    return
  }
}
