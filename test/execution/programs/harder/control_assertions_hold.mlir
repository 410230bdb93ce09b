// Assertions that hold, on the host, on data, in a fused kernel and in a kernel with no result.
// INPUT: 9xi32 ints 0 4
// INPUT: 5xf32 uniform -1 1
func.func @main(%ids: tensor<?xi32>, %table: tensor<5xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %zero_i32 = arith.constant 0 : i32
  %five = arith.constant 5 : i32
  %n = tensor.dim %ids, %c0 : tensor<?xi32>
  %some = arith.cmpi ugt, %n, %c0 : index
  cf.assert %some, "no ids"
  %first = tensor.extract %table[%c0] : tensor<5xf32>
  %number = arith.cmpf ord, %first, %first : f32
  cf.assert %number, "not a number"
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%ids : tensor<?xi32>) {
  ^bb0(%id: i32):
    %ok = arith.cmpi sge, %id, %zero_i32 : i32
    cf.assert %ok, "negative id"
    linalg.yield
  }
  %e = tensor.empty(%n) : tensor<?xf32>
  %found = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%ids : tensor<?xi32>) outs(%e : tensor<?xf32>) {
  ^bb0(%id: i32, %o: f32):
    %ok = arith.cmpi slt, %id, %five : i32
    cf.assert %ok, "id too large"
    %at = arith.index_cast %id : i32 to index
    %v = tensor.extract %table[%at] : tensor<5xf32>
    linalg.yield %v : f32
  } -> tensor<?xf32>
  %r = math.exp %found : tensor<?xf32>
  return %r : tensor<?xf32>
}
