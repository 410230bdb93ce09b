// Integers of each width that the host has computed reach a kernel, and become tensors.
// INPUT: 200xi64 ints -100 100
func.func @main(%x: tensor<?xi64>)
    -> (tensor<?xi64>, tensor<3xi1>, tensor<2x1xi8>, tensor<2xi64>) {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %one_i8 = arith.constant 1 : i8
  %n = tensor.dim %x, %c0 : tensor<?xi64>
  %byte = arith.index_cast %n : index to i8
  %short = arith.index_cast %n : index to i16
  %long = arith.index_cast %n : index to i64
  %factor = arith.constant -123456789012 : i64
  %large = arith.muli %long, %factor : i64
  %flag = arith.cmpi ugt, %n, %c7 : index
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<?xi64>) outs(%x : tensor<?xi64>) {
  ^bb0(%v: i64, %o: i64):
    %a = arith.extui %byte : i8 to i64
    %b = arith.extsi %byte : i8 to i64
    %c = arith.extui %flag : i1 to i64
    %d = arith.extsi %short : i16 to i64
    %ab = arith.muli %a, %b : i64
    %cd = arith.addi %c, %d : i64
    %abcd = arith.xori %ab, %cd : i64
    %w = arith.muli %v, %large : i64
    %s = arith.addi %w, %abcd : i64
    linalg.yield %s : i64
  } -> tensor<?xi64>
  %false = arith.constant false
  %flags = tensor.from_elements %flag, %false, %flag : tensor<3xi1>
  %bytes = tensor.from_elements %byte, %one_i8 : tensor<2x1xi8>
  %longs = tensor.from_elements %large, %long : tensor<2xi64>
  return %r, %flags, %bytes, %longs : tensor<?xi64>, tensor<3xi1>, tensor<2x1xi8>, tensor<2xi64>
}
