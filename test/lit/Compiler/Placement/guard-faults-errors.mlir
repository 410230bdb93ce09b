// RUN: tospirv-opt %s --tospirv-guard-faults --verify-diagnostics

func.func @divisor_in_an_atomic(%m: memref<i32>, %x: i32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.generic_atomic_rmw %m[] : memref<i32> {
    ^bb0(%old: i32):
      // expected-error @below {{a divisor that may be zero must be computed before the 'memref.generic_atomic_rmw' that uses it}}
      %q = arith.divsi %x, %old : i32
      memref.atomic_yield %q : i32
    }
    gpu.terminator
  }
  return
}
