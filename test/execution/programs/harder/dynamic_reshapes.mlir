// Collapse, expand and tensor.reshape on dynamic sizes, around a transposition.
// CASE odd
// INPUT: 3x5x4xf32 uniform -1 1
// INPUT: 2xindex values 6 10
// CASE empty
// INPUT: 0x5x4xf32 uniform -1 1
// INPUT: 2xindex values 7 0
// REFERENCE: reference
func.func @main(%x: tensor<?x?x4xf32>, %shape: tensor<2xindex>)
    -> (tensor<2x2x?x?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.dim %x, %c0 : tensor<?x?x4xf32>
  %b = tensor.dim %x, %c1 : tensor<?x?x4xf32>
  %e = tensor.empty(%a, %b) : tensor<4x?x?xf32>
  %t = linalg.transpose
      ins(%x : tensor<?x?x4xf32>)
      outs(%e : tensor<4x?x?xf32>) permutation = [2, 0, 1]
  %flat = tensor.collapse_shape %t [[0], [1, 2]] : tensor<4x?x?xf32> into tensor<4x?xf32>
  %other = tensor.expand_shape %flat [[0, 1], [2, 3]] output_shape [2, 2, %b, %a] : tensor<4x?xf32> into tensor<2x2x?x?xf32>
  %negated = arith.negf %other : tensor<2x2x?x?xf32>
  %r = tensor.reshape %negated(%shape) : (tensor<2x2x?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %other, %r : tensor<2x2x?x?xf32>, tensor<?x?xf32>
}

func.func private @reference(%x: tensor<?x?x4xf32>, %shape: tensor<2xindex>)
    -> (tensor<2x2x?x?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.dim %x, %c0 : tensor<?x?x4xf32>
  %b = tensor.dim %x, %c1 : tensor<?x?x4xf32>
  %e = tensor.empty(%a, %b) : tensor<4x?x?xf32>
  %t = linalg.transpose
      ins(%x : tensor<?x?x4xf32>)
      outs(%e : tensor<4x?x?xf32>) permutation = [2, 0, 1]
  %flat = tensor.collapse_shape %t [[0, 1, 2]] : tensor<4x?x?xf32> into tensor<?xf32>
  %oe = tensor.empty(%b, %a) : tensor<2x2x?x?xf32>
  %other = linalg.generic {
      indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%oe : tensor<2x2x?x?xf32>) {
  ^bb0(%o: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = linalg.index 2 : index
    %l = linalg.index 3 : index
    %at = affine.apply affine_map<(i, j, k, l)[b, a] -> (((i * 2 + j) * b + k) * a + l)>(%i, %j, %k, %l)[%b, %a]
    %v = tensor.extract %flat[%at] : tensor<?xf32>
    linalg.yield %v : f32
  } -> tensor<2x2x?x?xf32>
  %rows = tensor.extract %shape[%c0] : tensor<2xindex>
  %columns = tensor.extract %shape[%c1] : tensor<2xindex>
  %re = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      outs(%re : tensor<?x?xf32>) {
  ^bb0(%o: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %at = affine.apply affine_map<(i, j)[n] -> (i * n + j)>(%i, %j)[%columns]
    %v = tensor.extract %flat[%at] : tensor<?xf32>
    %w = arith.negf %v : f32
    linalg.yield %w : f32
  } -> tensor<?x?xf32>
  return %other, %r : tensor<2x2x?x?xf32>, tensor<?x?xf32>
}
