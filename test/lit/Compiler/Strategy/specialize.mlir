// RUN: tospirv-compile %s -o %t --mlir-print-ir-after=tospirv-add-fallbacks 2>&1 | FileCheck %s
// RUN: tospirv-compile %s -o %t --mlir-print-ir-after=tospirv-add-fallbacks --max-specializations=0 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NONE --implicit-check-not=_only
// NONE: tospirv.kernel @elementwise_0

// test/execution/compiler/test_dynamic_sizes.py runs specializations, and has the errors in hints.

// A hint passes through arithmetic, and to a size that is asserted to be equal.
// CHECK:       tospirv.kernel @elementwise_0 attributes {choice = #tospirv.choice<key = "[[KEY:[0-9a-f]+]]-rest"{{.*}} fallback = @elementwise_0_windows
// CHECK:       tospirv.kernel @elementwise_0_24_only attributes {choice = #tospirv.choice<key = "[[KEY]]-24"{{.*}} fallback = @elementwise_0_windows
// CHECK:         linalg.generic {{.*}} outs(%{{.*}} : tensor<24xf32>)
// CHECK-LABEL: func.func @hinted
// CHECK:         arith.cmpi eq, %{{.*}}, %c24
// CHECK:         scf.if
// CHECK-NEXT:      tospirv.launch @elementwise_0_24_only(
// CHECK-NEXT:    } else {
// CHECK-NEXT:      tospirv.launch @elementwise_0(
func.func @hinted(%x: tensor<?x?xf32> {tospirv.sizes = [4, 6]}, %y: tensor<?xf32>) -> tensor<?xf32> {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %sum = arith.addf %y, %flat : tensor<?xf32>
  return %sum : tensor<?xf32>
}

// An assertion is as good as a hint. A kernel that is launched twice is chosen in a procedure.
// CHECK:       tospirv.kernel @elementwise_1_5_only
// CHECK-LABEL: func.func @asserted
// CHECK-COUNT-2: call @choose_elementwise_1(
// CHECK-LABEL: func.func private @choose_elementwise_1(
// CHECK:         tospirv.launch @elementwise_1_5_only(
func.func @asserted(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %m = tensor.dim %y, %c0 : tensor<?xf32>
  %five = arith.cmpi eq, %n, %c5 : index
  %same = arith.cmpi eq, %m, %n : index
  %both = arith.andi %five, %same : i1
  cf.assert %both, "needs five of each"
  %a = arith.negf %x : tensor<?xf32>
  %b = arith.negf %y : tensor<?xf32>
  return %a, %b : tensor<?xf32>, tensor<?xf32>
}
