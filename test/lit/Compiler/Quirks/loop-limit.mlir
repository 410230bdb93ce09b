// Debian 12's lavapipe silently leaves an invocation's loops after 65535 iterations, and this loop
// cannot be cut into pieces. On that driver a long run must fail; any other must count to the end.

// RUN: tospirv-run %s --input=1xi32=1000 | FileCheck %s --check-prefix=SHORT
// SHORT: i32=1000{{$}}

// DEFINE: %{long} = tospirv-run %s --input=1xi32=100000
// RUN: %if loop-limit %{ not %} %{long} 2>&1 \
// RUN:   | FileCheck %s --check-prefix=%if loop-limit %{STOPPED%} %else %{LONG%}
// STOPPED: a sequential loop is too long for this driver, which stops an invocation after 65535
// LONG: i32=100000{{$}}

// Only a target with the limit pays for the check, whichever driver is at hand.
// RUN: echo '{"quirks": {"max_loop_iterations": 65535}}' > %t.limited.json
// RUN: tospirv-compile %s -o %t --target=%t.limited.json
// RUN: FileCheck %s --check-prefix=STOPPED < %t/manifest.json
// RUN: echo '{"quirks": {"max_loop_iterations": 0}}' > %t.free.json
// RUN: tospirv-compile %s -o %t --target=%t.free.json
// RUN: not grep 'too long' %t/manifest.json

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
