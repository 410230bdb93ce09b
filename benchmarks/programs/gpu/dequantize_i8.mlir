// Widens i8 to f32, with a scale for each row, so that the two arrays differ in width.
//
// INPUT: 4096x4096xi8 ints -128 127
// INPUT: 4096xf32 uniform -1 1
// FLOPS: 33554432
// BYTES: 83902464

func.func @main(%x: tensor<4096x4096xi8>, %scale: tensor<4096xf32>) -> tensor<4096x4096xf32> {
  %0 = tensor.empty() : tensor<4096x4096xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %scale : tensor<4096x4096xi8>, tensor<4096xf32>)
      outs(%0 : tensor<4096x4096xf32>) {
  ^bb0(%q: i8, %s: f32, %out: f32):
    %float = arith.sitofp %q : i8 to f32
    %scaled = arith.mulf %float, %s : f32
    linalg.yield %scaled : f32
  } -> tensor<4096x4096xf32>
  return %1 : tensor<4096x4096xf32>
}
