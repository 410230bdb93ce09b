// Packing and unpacking with a tile size that is known only at run time.
// CASE padded
// INPUT: 10x3xf32 uniform -1 1
// INPUT: index values 4
// CASE whole
// INPUT: 6x2xf32 uniform -1 1
// INPUT: index values 3
// REFERENCE: reference
func.func @main(%x: tensor<?x?xf32>, %tile: index) -> (tensor<?x?x?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %tiles = arith.ceildivui %rows, %tile : index
  %e = tensor.empty(%columns, %tiles, %tile) : tensor<?x?x?xf32>
  %packed = linalg.pack %x padding_value(%one : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%tile] into %e : tensor<?x?xf32> -> tensor<?x?x?xf32>
  %negated = arith.negf %packed : tensor<?x?x?xf32>
  %back = linalg.unpack %negated outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%tile] into %x : tensor<?x?x?xf32> -> tensor<?x?xf32>
  return %packed, %back : tensor<?x?x?xf32>, tensor<?x?xf32>
}

func.func private @reference(%x: tensor<?x?xf32>, %tile: index)
    -> (tensor<?x?x?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %tiles = arith.ceildivui %rows, %tile : index
  %packed = tensor.generate %columns, %tiles, %tile {
  ^bb0(%j: index, %t: index, %k: index):
    %first = arith.muli %t, %tile : index
    %i = arith.addi %first, %k : index
    %inside = arith.cmpi ult, %i, %rows : index
    %safe = arith.select %inside, %i, %c0 : index
    %v = tensor.extract %x[%safe, %j] : tensor<?x?xf32>
    %w = arith.select %inside, %v, %one : f32
    tensor.yield %w : f32
  } : tensor<?x?x?xf32>
  %back = arith.negf %x : tensor<?x?xf32>
  return %packed, %back : tensor<?x?x?xf32>, tensor<?x?xf32>
}
