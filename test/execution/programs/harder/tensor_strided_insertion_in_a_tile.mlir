// An unrolled tile has a constant position before the slice, whose distance from it is negative.
//
// INPUT: 2x2x2x2xi8 ints -128 127
// INPUT: index values 1
// INPUT: 1x2x1x1xi8 ints -128 127
func.func @main(%whole: tensor<?x?x2x2xi8>, %size: index, %part: tensor<1x2x1x?xi8>) -> tensor<?x?x2x2xi8> {
  %r = tensor.insert_slice %part into %whole[0, 0, 0, 1] [1, 2, 1, %size] [2, 1, 3, 2]
      : tensor<1x2x1x?xi8> into tensor<?x?x2x2xi8>
  return %r : tensor<?x?x2x2xi8>
}
