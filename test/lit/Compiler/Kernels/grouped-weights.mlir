// Weights of four bits, unpacked and scaled in groups as PyTorch writes it. A matvec reads each
// once, so all of that joins its kernel, and the matrix of f32 is never stored.
// RUN: tospirv-compile %s -o %t && ls %t | grep -c spv | grep -x 1
// RUN: %check_program %s
// INPUT: 1x256xf32 ints -4 4
// INPUT: 96x128x1xi8 ints -128 127
// INPUT: 96x8xf32 ints 1 3
#id = affine_map<(n, g, k) -> (n, g, k)>
func.func @main(%x: tensor<1x256xf32>, %w: tensor<96x128x1xi8>, %s: tensor<96x8xf32>) -> tensor<1x96xf32> {
  %c15 = arith.constant dense<15> : tensor<96x128x1xi8>
  %c4 = arith.constant dense<4> : tensor<96x128x1xi8>
  %c8 = arith.constant dense<8.0> : tensor<96x8x32xf32>
  %zero = arith.constant dense<0.0> : tensor<1x96xf32>
  %lo = arith.andi %w, %c15 : tensor<96x128x1xi8>
  %hi = arith.shrui %w, %c4 : tensor<96x128x1xi8>
  %both = tensor.concat dim(2) %lo, %hi : (tensor<96x128x1xi8>, tensor<96x128x1xi8>) -> tensor<96x128x2xi8>
  %flat = tensor.collapse_shape %both [[0], [1, 2]] : tensor<96x128x2xi8> into tensor<96x256xi8>
  %q = tensor.expand_shape %flat [[0], [1, 2]] output_shape [96, 8, 32] : tensor<96x256xi8> into tensor<96x8x32xi8>
  %f = arith.uitofp %q : tensor<96x8x32xi8> to tensor<96x8x32xf32>
  %c = arith.subf %f, %c8 : tensor<96x8x32xf32>
  %e = tensor.empty() : tensor<96x8x32xf32>
  %d = linalg.generic {indexing_maps = [#id, affine_map<(n, g, k) -> (n, g)>, #id], iterator_types = ["parallel", "parallel", "parallel"]} ins(%c, %s : tensor<96x8x32xf32>, tensor<96x8xf32>) outs(%e : tensor<96x8x32xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %p = arith.mulf %a, %b : f32
    linalg.yield %p : f32
  } -> tensor<96x8x32xf32>
  %m = tensor.collapse_shape %d [[0], [1, 2]] : tensor<96x8x32xf32> into tensor<96x256xf32>
  %et = tensor.empty() : tensor<256x96xf32>
  %t = linalg.transpose ins(%m : tensor<96x256xf32>) outs(%et : tensor<256x96xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%x, %t : tensor<1x256xf32>, tensor<256x96xf32>) outs(%zero : tensor<1x96xf32>) -> tensor<1x96xf32>
  return %r : tensor<1x96xf32>
}
