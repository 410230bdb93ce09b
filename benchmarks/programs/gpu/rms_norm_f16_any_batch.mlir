// RMS normalization of a dynamic number of tokens of f16, computed in f32.
//
// INPUT: 512x4096xf16 uniform -1 1
// INPUT: 4096xf16 uniform -1 1
// TOLERANCE: rtol=4e-3 atol=4e-3
// FLOPS: 8388608
// BYTES: 8396800

func.func @main(%x: tensor<?x4096xf16>, %gain: tensor<4096xf16>) -> tensor<?x4096xf16> {
  %c0 = arith.constant 0 : index
  %count = arith.constant 4096.0 : f32
  %epsilon = arith.constant 1.0e-5 : f32
  %zero = arith.constant 0.0 : f32
  %x_size0 = tensor.dim %x, %c0 : tensor<?x4096xf16>
  %0 = tensor.empty(%x_size0) : tensor<?xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<?x4096xf16>)
      outs(%1 : tensor<?xf32>) {
  ^bb0(%v: f16, %out: f32):
    %wide = arith.extf %v : f16 to f32
    %square = arith.mulf %wide, %wide : f32
    %sum = arith.addf %out, %square : f32
    linalg.yield %sum : f32
  } -> tensor<?xf32>
  %3 = tensor.empty(%x_size0) : tensor<?xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%2 : tensor<?xf32>)
      outs(%3 : tensor<?xf32>) {
  ^bb0(%sum: f32, %out: f32):
    %mean = arith.divf %sum, %count : f32
    %positive = arith.addf %mean, %epsilon : f32
    %scale = math.rsqrt %positive : f32
    linalg.yield %scale : f32
  } -> tensor<?xf32>
  %5 = tensor.empty(%x_size0) : tensor<?x4096xf16>
  %6 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %4, %gain : tensor<?x4096xf16>, tensor<?xf32>, tensor<4096xf16>)
      outs(%5 : tensor<?x4096xf16>) {
  ^bb0(%v: f16, %s: f32, %g: f16, %out: f16):
    %wide = arith.extf %v : f16 to f32
    %normal = arith.mulf %wide, %s : f32
    %narrow = arith.truncf %normal : f32 to f16
    %result = arith.mulf %narrow, %g : f16
    linalg.yield %result : f16
  } -> tensor<?x4096xf16>
  return %6 : tensor<?x4096xf16>
}
