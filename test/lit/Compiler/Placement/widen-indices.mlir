// RUN: tospirv-opt %s --tospirv-widen-indices | FileCheck %s

#id = affine_map<(i) -> (i)>

// With 1000 elements, the product is below 2^31.
// CHECK-LABEL: func.func @fits
// CHECK-NOT: i64
// CHECK: return
func.func @fits(%init: tensor<1000xindex>) -> tensor<1000xindex> {
  %c44100 = arith.constant 44100 : index
  %c48000 = arith.constant 48000 : index
  %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]}
      outs(%init : tensor<1000xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    %p = arith.muli %i, %c44100 : index
    %q = arith.divsi %p, %c48000 : index
    linalg.yield %q : index
  } -> tensor<1000xindex>
  return %r : tensor<1000xindex>
}

// With any number it may not be, and the division needs its high bits. The
// quotient fits again, so it is stored without a check.
// CHECK-LABEL: func.func @wide_product
// CHECK: %[[P:.*]] = arith.muli {{.*}} : i64
// CHECK: %[[Q:.*]] = arith.divsi %[[P]], {{.*}} : i64
// CHECK: %[[LOW:.*]] = arith.trunci %[[Q]] : i64 to i32
// CHECK: %[[INDEX:.*]] = arith.index_cast %[[LOW]]
// CHECK: linalg.yield %[[INDEX]]
func.func @wide_product(%init: tensor<?xindex>) -> tensor<?xindex> {
  %c44100 = arith.constant 44100 : index
  %c48000 = arith.constant 48000 : index
  %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]}
      outs(%init : tensor<?xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    %p = arith.muli %i, %c44100 : index
    %q = arith.divsi %p, %c48000 : index
    linalg.yield %q : index
  } -> tensor<?xindex>
  return %r : tensor<?xindex>
}

// CHECK-LABEL: func.func @stored
// CHECK: arith.muli {{.*}} : i64
// CHECK: tospirv.checked {{.*}}an index does not fit in 32 bits
func.func @stored(%init: tensor<?xindex>) -> tensor<?xindex> {
  %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]}
      outs(%init : tensor<?xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    %square = arith.muli %i, %i : index
    linalg.yield %square : index
  } -> tensor<?xindex>
  return %r : tensor<?xindex>
}
