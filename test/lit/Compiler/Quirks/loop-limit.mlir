// Old lavapipe stops an invocation's loops after 65535 iterations, and this loop cannot be cut into
// pieces. There the run must fail; any other driver must count to the end.

// RUN: tospirv-run %s --input=1xi32=1000 | FileCheck %s --check-prefix=SHORT
// RUN: tospirv-run %s --input=1xi32=100000 > %t 2>&1 || echo failed >> %t
// RUN: FileCheck %s --input-file=%t --match-full-lines

// SHORT: i32=1000
// CHECK: {{i32=100000|.*a sequential loop is too long for this driver.*[[:space:]]failed}}

func.func @main(%limit: tensor<1xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %zero_i32 = arith.constant 0 : i32
  %one_i32 = arith.constant 1 : i32
  %r = scf.while (%count = %zero_i32) : (i32) -> i32 {
    %end = tensor.extract %limit[%c0] : tensor<1xi32>
    %more = arith.cmpi slt, %count, %end : i32
    scf.condition(%more) %count : i32
  } do {
  ^bb0(%count: i32):
    %next = arith.addi %count, %one_i32 : i32
    scf.yield %next : i32
  }
  return %r : i32
}
