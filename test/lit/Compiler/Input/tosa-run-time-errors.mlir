// An error at run time names the op of TOSA, and not what that was lowered to.
// RUN: tospirv-compile %s -o %t

// RUN: not tospirv-run %t --function=add --input=1,2 --input=1,2,3 2>&1 | FileCheck %s --check-prefix=ADD
// ADD: errors.mlir:[[@LINE+2]]:8: tosa.add: dimension 0 of operand 0 contradicts
func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = tosa.add %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// RUN: tospirv-run %t --function=concat --input=1x2xf32=1,2 --input=2x2xf32=3 | FileCheck %s --check-prefix=JOINED
// RUN: not tospirv-run %t --function=concat --input=1x2xf32=1 --input=1x1xf32=3 2>&1 | FileCheck %s --check-prefix=CONCAT
// JOINED: 3x2xf32=1,2,3,3,3,3
// CONCAT: tosa.concat: the inputs differ in dimension 1
func.func @concat(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = tosa.concat %a, %b {axis = 0 : i32} : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// DEFINE: %{scatter} = not tospirv-run %t --function=scatter --input=1x3x1xf32=0 --input=1x2x1xf32=7,8
// RUN: %{scatter} --input=1x2xi32=0,3 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: %{scatter} --input=1x3xi32=0,1,2 2>&1 | FileCheck %s --check-prefix=COUNT
// RANGE: tosa.scatter: the index is out of bounds in dimension 1
// COUNT: tosa.scatter: the indices and the updates differ in dimension 1
func.func @scatter(%x: tensor<1x?x1xf32>, %u: tensor<1x?x1xf32>, %i: tensor<1x?xi32>) -> tensor<1x?x1xf32> {
  %r = tosa.scatter %x, %i, %u : (tensor<1x?x1xf32>, tensor<1x?xi32>, tensor<1x?x1xf32>) -> tensor<1x?x1xf32>
  return %r : tensor<1x?x1xf32>
}
