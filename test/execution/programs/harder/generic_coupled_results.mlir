// Welford's mean and variance, whose accumulators read each other, after a reduction that may be
// reordered.
// INPUT: 4x200xf32 uniform -1 1
func.func @main(%x: tensor<4x200xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %z_e = tensor.empty() : tensor<4xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<4xf32>) -> tensor<4xf32>
  %top = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x200xf32>) outs(%z : tensor<4xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.maximumf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %top : tensor<4x200xf32>, tensor<4xf32>) outs(%z, %z : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%v: f32, %scale: f32, %mean: f32, %spread: f32):
    %j = linalg.index 1 : index
    %whole = arith.index_cast %j : index to i32
    %before = arith.sitofp %whole : i32 to f32
    %count = arith.addf %before, %one : f32
    %w = arith.addf %v, %scale : f32
    %d = arith.subf %w, %mean : f32
    %step = arith.divf %d, %count : f32
    %m = arith.addf %mean, %step : f32
    %e = arith.subf %w, %m : f32
    %s = math.fma %d, %e, %spread : f32
    linalg.yield %m, %s : f32, f32
  } -> (tensor<4xf32>, tensor<4xf32>)
  return %r#0, %r#1 : tensor<4xf32>, tensor<4xf32>
}
