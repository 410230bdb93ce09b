// RMS normalization of rows whose length is no power of two.
//
// INPUT: 1500x1000xf32 uniform -1 1
// INPUT: 1000xf32 uniform -1 1
// FLOPS: 6000000
// BYTES: 12004000
func.func @main(
    %x: tensor<1500x1000xf32>,
    %gain: tensor<1000xf32>) -> tensor<1500x1000xf32> {
  %c0 = arith.constant 0.0 : f32
  %c1 = arith.constant 1000.0 : f32
  %0 = tensor.empty() : tensor<1500xf32>
  %1 = linalg.fill ins(%c0 : f32) outs(%0 : tensor<1500xf32>) -> tensor<1500xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<1500x1000xf32>)
      outs(%1 : tensor<1500xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %p = arith.mulf %in0, %in0 : f32
    %s = arith.addf %out0, %p : f32
    linalg.yield %s : f32
  } -> tensor<1500xf32>
  %3 = tensor.empty() : tensor<1500xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%2 : tensor<1500xf32>)
      outs(%3 : tensor<1500xf32>) {
  ^bb0(%in0: f32, %out0: f32):
    %mean = arith.divf %in0, %c1 : f32
    %r = math.rsqrt %mean : f32
    linalg.yield %r : f32
  } -> tensor<1500xf32>
  %5 = tensor.empty() : tensor<1500x1000xf32>
  %6 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %4, %gain : tensor<1500x1000xf32>, tensor<1500xf32>, tensor<1000xf32>)
      outs(%5 : tensor<1500x1000xf32>) {
  ^bb0(%in0: f32, %in1: f32, %in2: f32, %out0: f32):
    %p = arith.mulf %in0, %in1 : f32
    %r = arith.mulf %p, %in2 : f32
    linalg.yield %r : f32
  } -> tensor<1500x1000xf32>
  return %6 : tensor<1500x1000xf32>
}
