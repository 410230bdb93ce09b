// The host checks a broadcast whose size may be 1, so its kernel needs no assertion.
// RUN: tospirv-compile %s -o %t --mlir-print-ir-after=tospirv-assign-abi 2>&1 | not grep 'assertions ='
// RUN: tospirv-run %t --input=1xf32=7 --input=index=3 | FileCheck %s --check-prefix=ONE
// RUN: tospirv-run %t --input=3xf32=1,2,3 --input=index=3 | FileCheck %s --check-prefix=SAME
// RUN: tospirv-run %t --input=0xf32= --input=index=0
// RUN: not tospirv-run %t --input=2xf32=1,2 --input=index=3 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: not tospirv-run %t --input=0xf32= --input=index=1 2>&1 | FileCheck %s --check-prefix=SHORT
// ONE: 7{{.*}}7{{.*}}7
// SAME: 1{{.*}}2{{.*}}3
func.func @main(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %y = tensor.generate %n {
  ^bb0(%i: index):
    %is_one = arith.cmpi eq, %size, %c1 : index
    %at = arith.select %is_one, %c0, %i : index
    // SHORT: dynamic-broadcast.mlir:[[@LINE+1]]:16: tensor.extract: the index is out of bounds
    %element = tensor.extract %x[%at] : tensor<?xf32>
    tensor.yield %element : f32
  } : tensor<?xf32>
  return %y : tensor<?xf32>
}
