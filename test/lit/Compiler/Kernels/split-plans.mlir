// Which reductions are split on a GPU depends on its compute units. The type of a partial result
// starts with the number of parts.

// RUN: echo '{"compute_units": 80, "limits": {"workgroup_invocations": 1024}, \
// RUN:        "quirks": {"max_loop_iterations": 0}}' > %t.json
// RUN: tospirv-opt %s --linalg-generalize-named-ops --tospirv-set-target=target=%t.json --tospirv-split-reductions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,LARGE
// RUN: sed s/80/4/ %t.json > %t.small.json
// RUN: tospirv-opt %s --linalg-generalize-named-ops --tospirv-set-target=target=%t.small.json --tospirv-split-reductions \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SMALL

// CHECK-LABEL: func.func @long_k
// LARGE: -> tensor<256x64x64xf32>
// SMALL: -> tensor<16x64x64xf32>
func.func @long_k(%a: tensor<64x65536xf32>, %b: tensor<65536x64xf32>, %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<64x65536xf32>, tensor<65536x64xf32>) outs(%c : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}

// A second launch would take longer than it saves.
// CHECK-LABEL: func.func @short_k
// CHECK-NOT: tospirv.reshape
func.func @short_k(%a: tensor<64x256xf32>, %b: tensor<256x64xf32>, %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<64x256xf32>, tensor<256x64xf32>) outs(%c : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}

// Eight tiles of results fill the small device.
// CHECK-LABEL: func.func @many_channels
// LARGE: -> tensor<16x1x512x7x7xf32>
// SMALL-NOT: tospirv.reshape
func.func @many_channels(%x: tensor<1x512x9x9xf32>, %w: tensor<512x512x3x3xf32>, %y: tensor<1x512x7x7xf32>) -> tensor<1x512x7x7xf32> {
  %r = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x512x9x9xf32>, tensor<512x512x3x3xf32>) outs(%y : tensor<1x512x7x7xf32>) -> tensor<1x512x7x7xf32>
  return %r : tensor<1x512x7x7xf32>
}

// Each row can have a workgroup.
// CHECK-LABEL: func.func @rows
// CHECK-NOT: tospirv.reshape
func.func @rows(%x: tensor<1024x65536xf32>, %y: tensor<1024xf32>) -> tensor<1024xf32> {
  %r = linalg.reduce { arith.addf } ins(%x : tensor<1024x65536xf32>) outs(%y : tensor<1024xf32>) dimensions = [1]
  return %r : tensor<1024xf32>
}

// As many columns are only 32 cache lines wide.
// CHECK-LABEL: func.func @columns
// LARGE: -> tensor<8x1024xf32>
// SMALL-NOT: tospirv.reshape
func.func @columns(%x: tensor<65536x1024xf32>, %y: tensor<1024xf32>) -> tensor<1024xf32> {
  %r = linalg.reduce { arith.addf } ins(%x : tensor<65536x1024xf32>) outs(%y : tensor<1024xf32>) dimensions = [0]
  return %r : tensor<1024xf32>
}

// The batch may be 1. If it is large, parts this long cost little.
// CHECK-LABEL: func.func @any_batch
// LARGE: -> tensor<32x?xf32>
// SMALL: -> tensor<16x?xf32>
func.func @any_batch(%x: tensor<?x131072xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.reduce { arith.addf } ins(%x : tensor<?x131072xf32>) outs(%y : tensor<?xf32>) dimensions = [1]
  return %r : tensor<?xf32>
}

// The partial results could be far larger than the inputs.
// CHECK-LABEL: func.func @any_sides
// CHECK-NOT: tospirv.reshape
func.func @any_sides(%a: tensor<?x65536xf32>, %b: tensor<65536x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x65536xf32>, tensor<65536x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
