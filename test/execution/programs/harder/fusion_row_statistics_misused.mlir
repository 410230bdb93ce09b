// Row sums of a square matrix are read along columns, reversed and gathered, as well as by their
// own rows.
// INPUT: 17x17xf32 uniform -1 1
// INPUT: 17xi32 ints 0 16
func.func @main(%x: tensor<17x17xf32>, %ids: tensor<17xi32>)
    -> (tensor<17x17xf32>, tensor<17xf32>) {
  %zero = arith.constant 0.0 : f32
  %z_e = tensor.empty() : tensor<17xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<17xf32>) -> tensor<17xf32>
  %sums = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<17x17xf32>) outs(%z : tensor<17xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<17xf32>
  %own = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %sums : tensor<17x17xf32>, tensor<17xf32>) outs(%x : tensor<17x17xf32>) {
  ^bb0(%v: f32, %t: f32, %o: f32):
    %s = arith.subf %v, %t : f32
    linalg.yield %s : f32
  } -> tensor<17x17xf32>
  %crossed = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%own, %sums : tensor<17x17xf32>, tensor<17xf32>) outs(%x : tensor<17x17xf32>) {
  ^bb0(%v: f32, %t: f32, %o: f32):
    %s = arith.mulf %v, %t : f32
    linalg.yield %s : f32
  } -> tensor<17x17xf32>
  %tops = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%crossed : tensor<17x17xf32>) outs(%z : tensor<17xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.maximumf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<17xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%tops, %ids : tensor<17xf32>, tensor<17xi32>) outs(%z : tensor<17xf32>) {
  ^bb0(%t: f32, %id: i32, %o: f32):
    %at = arith.index_cast %id : i32 to index
    %u = tensor.extract %tops[%at] : tensor<17xf32>
    %s = arith.addf %t, %u : f32
    linalg.yield %s : f32
  } -> tensor<17xf32>
  %columns = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>],
      iterator_types = ["reduction", "parallel"]}
      ins(%own : tensor<17x17xf32>) outs(%r : tensor<17xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<17xf32>
  %mirrored = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (16 - i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%columns, %columns : tensor<17xf32>, tensor<17xf32>) outs(%z : tensor<17xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %s = arith.subf %a, %b : f32
    linalg.yield %s : f32
  } -> tensor<17xf32>
  return %crossed, %mirrored : tensor<17x17xf32>, tensor<17xf32>
}
