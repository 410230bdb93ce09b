// RUN: tospirv-opt %s --tospirv-refuse-internal-ops --split-input-file --verify-diagnostics

func.func @internal(%m: memref<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{'tospirv.as_tensor' op is internal to the compiler}}
  %t = tospirv.as_tensor %m : memref<4xf32>
  return %t : tensor<4xf32>
}

// -----

func.func @public(%x: i32, %y: i32) -> i32 {
  %sum = tospirv.combine (%x), (%y) : i32 identity [0 : i32] {
  ^bb0(%a: i32, %b: i32):
    %c = arith.addi %a, %b : i32
    tospirv.yield %c : i32
  }
  return %sum : i32
}

// -----

// expected-error @below {{'func.func' op is internal to the compiler}}
func.func @initializer() attributes {tospirv.initializer} {
  return
}
