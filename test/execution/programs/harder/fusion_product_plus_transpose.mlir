// x + transpose(x) after a product: the consumer needs elements of other invocations.
// INPUT: 33x9xf32 uniform -1 1
// INPUT: 9x33xf32 uniform -1 1
func.func @main(%a: tensor<33x9xf32>, %b: tensor<9x33xf32>)
    -> (tensor<33x33xf32>, tensor<33x33xf32>) {
  %zero = arith.constant 0.0 : f32
  %z_e = tensor.empty() : tensor<33x33xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<33x33xf32>) -> tensor<33x33xf32>
  %p = linalg.matmul
      ins(%a, %b : tensor<33x9xf32>, tensor<9x33xf32>)
      outs(%z : tensor<33x33xf32>) -> tensor<33x33xf32>
  %t = linalg.transpose
      ins(%p : tensor<33x33xf32>)
      outs(%z : tensor<33x33xf32>) permutation = [1, 0]
  %r = arith.addf %p, %t : tensor<33x33xf32>
  %q = linalg.matmul
      ins(%r, %p : tensor<33x33xf32>, tensor<33x33xf32>)
      outs(%z : tensor<33x33xf32>) -> tensor<33x33xf32>
  %s = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (j, i)>,
                       affine_map<(i, j) -> (i, i)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%q, %q, %q : tensor<33x33xf32>, tensor<33x33xf32>, tensor<33x33xf32>) outs(%z : tensor<33x33xf32>) {
  ^bb0(%x: f32, %y: f32, %d: f32, %o: f32):
    %u = math.fma %x, %y, %d : f32
    linalg.yield %u : f32
  } -> tensor<33x33xf32>
  return %r, %s : tensor<33x33xf32>, tensor<33x33xf32>
}
