// RUN: tospirv-opt %s --tospirv-pack-constants | FileCheck %s
// RUN: tospirv-compile %s --function=product -o %t --mlir-print-ir-after=tospirv-generate-code 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LOADS

// Rows that are whole words stay rows. The first element is the lowest: 0x76543210.
// CHECK-LABEL: @rows
// CHECK:         arith.constant dense<{{\[}}[1985229328], [1], [-268435456]]> : tensor<3x1xi32>
// CHECK:         linalg.generic
// CHECK:         tospirv.reshape {{.*}} : tensor<3x1x8xi4> to tensor<3x8xi4>
func.func @rows(%init: tensor<3x8xi4>) -> tensor<3x8xi4> {
  %q = arith.constant dense<[[0, 1, 2, 3, 4, 5, 6, 7], [1, 0, 0, 0, 0, 0, 0, 0],
                             [0, 0, 0, 0, 0, 0, 0, -1]]> : tensor<3x8xi4>
  %r = tensor.insert_slice %q into %init[0, 0] [3, 8] [1, 1] : tensor<3x8xi4> into tensor<3x8xi4>
  return %r : tensor<3x8xi4>
}

// Each call would have to unpack this one.
// CHECK-LABEL: @whole
// CHECK-NEXT:    arith.constant dense_resource<w> : tensor<64xi4>
func.func @whole() -> tensor<64xi4> {
  %q = arith.constant dense_resource<w> : tensor<64xi4>
  return %q : tensor<64xi4>
}

// A step of 32 iterations for two tokens loads its four words and its scale once.
// LOADS:          scf.for
// LOADS-NOT:      load {{.*}}memref<8xi32>
// LOADS:          vector.load {{.*}}memref<8xi32>, vector<4xi32>
// LOADS-NOT:      load {{.*}}memref<8xi32>
// LOADS:          memref.load {{.*}}memref<2xf16>
// LOADS-NOT:      load {{.*}}memref<{{8xi32|2xf16}}>
// LOADS:          scf.yield
func.func @product(%x: tensor<2x64xf32>, %scales: tensor<1x2xf16>, %init: tensor<2x1xf32>)
    -> tensor<2x1xf32> {
  %q = arith.constant dense<"0x0102030405060708090A0B0C0D0E0F000102030405060708090A0B0C0D0E0F00000F0E0D0C0B0A090807060504030201000F0E0D0C0B0A090807060504030201"> : tensor<1x2x32xi4>
  %empty = tensor.empty() : tensor<1x2x32xf32>
  %groups = linalg.generic {
      indexing_maps = [affine_map<(n, g, i) -> (n, g, i)>, affine_map<(n, g, i) -> (n, g)>,
                       affine_map<(n, g, i) -> (n, g, i)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%q, %scales : tensor<1x2x32xi4>, tensor<1x2xf16>) outs(%empty : tensor<1x2x32xf32>) {
  ^bb0(%nibble: i4, %half: f16, %out: f32):
    %real = arith.sitofp %nibble : i4 to f32
    %scale = arith.extf %half : f16 to f32
    %weight = arith.mulf %real, %scale : f32
    linalg.yield %weight : f32
  } -> tensor<1x2x32xf32>
  %flat = tensor.collapse_shape %groups [[0, 1, 2]] : tensor<1x2x32xf32> into tensor<64xf32>
  %w = tensor.expand_shape %flat [[0, 1]] output_shape [64, 1] : tensor<64xf32> into tensor<64x1xf32>
  %y = linalg.matmul {tospirv.strategy = #tospirv.strategy<tile = [2, 1, 32]>}
      ins(%x, %w : tensor<2x64xf32>, tensor<64x1xf32>) outs(%init : tensor<2x1xf32>) -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}
