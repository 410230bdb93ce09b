// RUN: tospirv-opt %s --tospirv-verify-schedule --split-input-file --verify-diagnostics

// Integers, assertions and whole arrays are allowed.
func.func @main(%n: index, %ok: i1) {
  %0 = arith.addi %n, %n : index
  %1 = memref.alloc(%0) : memref<?xf32>
  cf.assert %ok, "no"
  return
}

// -----

func.func @main(%x: f32) {
  // expected-error @below {{'arith.addf' can neither run on the host nor be made into a kernel}}
  %0 = arith.addf %x, %x : f32
  return
}

// -----

// The load only serves the store, so the error names the store.
func.func @main(%m: memref<f32>) {
  %0 = memref.load %m[] : memref<f32>
  // expected-error @below {{'memref.store' can neither run on the host nor be made into a kernel}}
  memref.store %0, %m[] : memref<f32>
  return
}
