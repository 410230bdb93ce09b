// Layer normalization of 16 sequences of BERT-base.
//
// INPUT: 8192x768xf32 uniform -1 1
// INPUT: 768xf32 uniform -1 1
// INPUT: 768xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 44040192
// BYTES: 50337792

func.func @main(
    %x: tensor<8192x768xf32>,
    %gain: tensor<768xf32>,
    %bias: tensor<768xf32>) -> tensor<8192x768xf32> {
  %count = arith.constant 768.0 : f32
  %epsilon = arith.constant 1.0e-5 : f32
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<8192xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<8192xf32>) -> tensor<8192xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<8192x768xf32>)
      outs(%1 : tensor<8192xf32>) {
  ^bb0(%v: f32, %out: f32):
    %sum = arith.addf %out, %v : f32
    linalg.yield %sum : f32
  } -> tensor<8192xf32>
  %3 = tensor.empty() : tensor<8192x768xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %2 : tensor<8192x768xf32>, tensor<8192xf32>)
      outs(%3 : tensor<8192x768xf32>) {
  ^bb0(%v: f32, %sum: f32, %out: f32):
    %mean = arith.divf %sum, %count : f32
    %centered = arith.subf %v, %mean : f32
    linalg.yield %centered : f32
  } -> tensor<8192x768xf32>
  %5 = tensor.empty() : tensor<8192xf32>
  %6 = linalg.fill ins(%zero : f32) outs(%5 : tensor<8192xf32>) -> tensor<8192xf32>
  %7 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%4 : tensor<8192x768xf32>)
      outs(%6 : tensor<8192xf32>) {
  ^bb0(%v: f32, %out: f32):
    %square = arith.mulf %v, %v : f32
    %sum = arith.addf %out, %square : f32
    linalg.yield %sum : f32
  } -> tensor<8192xf32>
  %8 = tensor.empty() : tensor<8192xf32>
  %9 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%7 : tensor<8192xf32>)
      outs(%8 : tensor<8192xf32>) {
  ^bb0(%sum: f32, %out: f32):
    %variance = arith.divf %sum, %count : f32
    %positive = arith.addf %variance, %epsilon : f32
    %scale = math.rsqrt %positive : f32
    linalg.yield %scale : f32
  } -> tensor<8192xf32>
  %10 = tensor.empty() : tensor<8192x768xf32>
  %11 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%4, %9, %gain, %bias : tensor<8192x768xf32>, tensor<8192xf32>, tensor<768xf32>, tensor<768xf32>)
      outs(%10 : tensor<8192x768xf32>) {
  ^bb0(%v: f32, %s: f32, %g: f32, %b: f32, %out: f32):
    %normal = arith.mulf %v, %s : f32
    %scaled = arith.mulf %normal, %g : f32
    %result = arith.addf %scaled, %b : f32
    linalg.yield %result : f32
  } -> tensor<8192x768xf32>
  return %11 : tensor<8192x768xf32>
}
