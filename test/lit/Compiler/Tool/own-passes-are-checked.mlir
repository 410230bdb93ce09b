// What ops assume of their sizes is asserted after a caller's passes at the normal form too.

// RUN: tospirv-compile %s -o %t --load-pass-plugin=%build_dir/lib/HookPlugin.so --normal-form-passes=test-read-last
// RUN: tospirv-run %t --input=2xf32=0 --input=2xf32=1,2 | grep -x 2xf32=-1,-2
// RUN: not tospirv-run %t --input=3xf32=0 --input=2xf32=1,2 2>&1 | FileCheck %s
// CHECK: dimension 0 of operand 0 contradicts the sizes of the other operands

func.func @main(%x: tensor<?xf32>, %other: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.negf %x : tensor<?xf32>
  return %y : tensor<?xf32>
}
