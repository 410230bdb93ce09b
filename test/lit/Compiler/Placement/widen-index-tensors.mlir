// RUN: tospirv-opt %s --tospirv-widen-index-tensors | FileCheck %s

// CHECK: %[[WIDE:.*]] = linalg.generic
// CHECK: } -> tensor<2xi64>
// CHECK: linalg.generic {{.*}} ins(%[[WIDE]] : tensor<2xi64>)
// CHECK-NEXT: ^bb0(%[[ELEMENT:.*]]: i64,
// CHECK-NEXT: arith.index_cast %[[ELEMENT]] : i64 to index

// The read would be in bounds for every index of 32 bits, but is not for 2^33.
// RUN: tospirv-compile %s -o %t
// RUN: tospirv-run %t --input=4xf32=1,2,3,4 --input=2xi64=0,-1 | FileCheck %s --check-prefix=INSIDE
// RUN: not tospirv-run %t --input=4xf32=1,2,3,4 --input=2xi64=0,8589934592 2>&1 \
// RUN: | FileCheck %s --check-prefix=OUTSIDE
// INSIDE: 2xf32=3,2
// OUTSIDE: tensor.extract: {{.*}}out of bounds

#id = affine_map<(i) -> (i)>
func.func @main(%t: tensor<4xf32>, %x: tensor<2xi64>) -> tensor<2xf32> {
  %c2 = arith.constant 2 : index
  %c30 = arith.constant 30 : index
  %e = tensor.empty() : tensor<2xindex>
  %w = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<2xi64>) outs(%e : tensor<2xindex>) {
  ^bb0(%a: i64, %o: index):
    %i = arith.index_cast %a : i64 to index
    linalg.yield %i : index
  } -> tensor<2xindex>
  %f = tensor.empty() : tensor<2xf32>
  %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%w : tensor<2xindex>) outs(%f : tensor<2xf32>) {
  ^bb0(%a: index, %o: f32):
    %s = arith.shrsi %a, %c30 : index
    %i = arith.addi %s, %c2 : index
    %v = tensor.extract %t[%i] : tensor<4xf32>
    linalg.yield %v : f32
  } -> tensor<2xf32>
  return %r : tensor<2xf32>
}
