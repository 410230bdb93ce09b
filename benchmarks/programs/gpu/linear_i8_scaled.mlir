// A quantized linear layer: an i8 product with N x K weights, and a scale for each column.
//
// INPUT: 2048x1024xi8 ints -128 127
// INPUT: 4096x1024xi8 ints -128 127
// INPUT: 4096xf32 uniform -1 1
// FLOPS: 17179869184
// BYTES: 39862272
// INNER-LOOP: bytes

func.func @main(
    %x: tensor<2048x1024xi8>,
    %w: tensor<4096x1024xi8>,
    %scale: tensor<4096xf32>) -> tensor<2048x4096xf32> {
  %zero = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<2048x4096xi32>
  %1 = linalg.fill ins(%zero : i32) outs(%0 : tensor<2048x4096xi32>) -> tensor<2048x4096xi32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<2048x1024xi8>, tensor<4096x1024xi8>)
      outs(%1 : tensor<2048x4096xi32>) {
  ^bb0(%l: i8, %r: i8, %out: i32):
    %wide_l = arith.extsi %l : i8 to i32
    %wide_r = arith.extsi %r : i8 to i32
    %product = arith.muli %wide_l, %wide_r : i32
    %sum = arith.addi %out, %product : i32
    linalg.yield %sum : i32
  } -> tensor<2048x4096xi32>
  %3 = tensor.empty() : tensor<2048x4096xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (n)>,
                       affine_map<(m, n) -> (m, n)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%2, %scale : tensor<2048x4096xi32>, tensor<4096xf32>)
      outs(%3 : tensor<2048x4096xf32>) {
  ^bb0(%v: i32, %s: f32, %out: f32):
    %float = arith.sitofp %v : i32 to f32
    %scaled = arith.mulf %float, %s : f32
    linalg.yield %scaled : f32
  } -> tensor<2048x4096xf32>
  return %4 : tensor<2048x4096xf32>
}
