// One token of f16 times N x K weights of 4 bits, in words of eight, with a scale for each 32.
//
// INPUT: 4096xf16 uniform -1 1
// INPUT: 11008x128x4xi32 ints -2147483648 2147483647
// INPUT: 11008x128xf16 uniform 0 0.01
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 90177536
// BYTES: 25414656

func.func @main(
    %x: tensor<4096xf16>,
    %words: tensor<11008x128x4xi32>,
    %scales: tensor<11008x128xf16>) -> tensor<11008xf32> {
  %c4 = arith.constant 4 : i32
  %0 = tensor.empty() : tensor<11008x128x4x8xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(n, g, w, i) -> (n, g, w)>,
                       affine_map<(n, g, w, i) -> (n, g)>,
                       affine_map<(n, g, w, i) -> (n, g, w, i)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%words, %scales : tensor<11008x128x4xi32>, tensor<11008x128xf16>)
      outs(%0 : tensor<11008x128x4x8xf32>) {
  ^bb0(%word: i32, %s: f16, %out: f32):
    %i = linalg.index 3 : index
    %position = arith.index_cast %i : index to i32
    %shift = arith.muli %position, %c4 : i32
    %shifted = arith.shrui %word, %shift : i32
    %q = arith.trunci %shifted : i32 to i4
    %float = arith.sitofp %q : i4 to f32
    %scale = arith.extf %s : f16 to f32
    %weight = arith.mulf %float, %scale : f32
    linalg.yield %weight : f32
  } -> tensor<11008x128x4x8xf32>
  %w = tensor.collapse_shape %1 [[0], [1, 2, 3]] : tensor<11008x128x4x8xf32> into tensor<11008x4096xf32>
  %zero = arith.constant dense<0.0> : tensor<11008xf32>
  %y = linalg.matvec ins(%w, %x : tensor<11008x4096xf32>, tensor<4096xf16>)
                     outs(%zero : tensor<11008xf32>) -> tensor<11008xf32>
  return %y : tensor<11008xf32>
}
