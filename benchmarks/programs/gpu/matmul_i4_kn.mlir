// 2048 tokens of f32 times K x N weights of 4 bits, packed along K as GPTQ does it, with a scale
// for each 128.
//
// INPUT: 2048x4096xf32 uniform -1 1
// INPUT: 32x16x4096xi32 ints -2147483648 2147483647
// INPUT: 32x4096xf32 uniform 0 0.01
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 68719476736
// BYTES: 76021760
// INNER-LOOP: fma

func.func @main(
    %x: tensor<2048x4096xf32>,
    %words: tensor<32x16x4096xi32>,
    %scales: tensor<32x4096xf32>) -> tensor<2048x4096xf32> {
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %c15 = arith.constant 15 : i32
  %0 = tensor.empty() : tensor<32x16x8x4096xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(g, w, i, n) -> (g, w, n)>,
                       affine_map<(g, w, i, n) -> (g, n)>,
                       affine_map<(g, w, i, n) -> (g, w, i, n)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%words, %scales : tensor<32x16x4096xi32>, tensor<32x4096xf32>)
      outs(%0 : tensor<32x16x8x4096xf32>) {
  ^bb0(%word: i32, %scale: f32, %out: f32):
    %i = linalg.index 2 : index
    %position = arith.index_cast %i : index to i32
    %shift = arith.muli %position, %c4 : i32
    %shifted = arith.shrui %word, %shift : i32
    %q = arith.andi %shifted, %c15 : i32
    %centred = arith.subi %q, %c8 : i32
    %float = arith.sitofp %centred : i32 to f32
    %weight = arith.mulf %float, %scale : f32
    linalg.yield %weight : f32
  } -> tensor<32x16x8x4096xf32>
  %w = tensor.collapse_shape %1 [[0, 1, 2], [3]] : tensor<32x16x8x4096xf32> into tensor<4096x4096xf32>
  %zero = arith.constant dense<0.0> : tensor<2048x4096xf32>
  %y = linalg.matmul ins(%x, %w : tensor<2048x4096xf32>, tensor<4096x4096xf32>)
                     outs(%zero : tensor<2048x4096xf32>) -> tensor<2048x4096xf32>
  return %y : tensor<2048x4096xf32>
}
