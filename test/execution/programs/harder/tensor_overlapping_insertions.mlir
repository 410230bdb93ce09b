// A tensor is shifted within itself, and slices of lower rank overwrite each other.
// INPUT: 6x7xi8 ints -100 100
func.func @main(%x: tensor<6x7xi8>) -> (tensor<6x7xi8>, tensor<6x7xi8>) {
  %top = tensor.extract_slice %x[0, 0] [5, 6] [1, 1] : tensor<6x7xi8> to tensor<5x6xi8>
  %shifted = tensor.insert_slice %top into %x[1, 1] [5, 6] [1, 1] : tensor<5x6xi8> into tensor<6x7xi8>
  %column = tensor.extract_slice %shifted[0, 3] [6, 1] [1, 1] : tensor<6x7xi8> to tensor<6xi8>
  %row = tensor.insert_slice %column into %shifted[2, 1] [1, 6] [1, 1] : tensor<6xi8> into tensor<6x7xi8>
  %corner = tensor.extract_slice %row[0, 0] [3, 3] [2, 3] : tensor<6x7xi8> to tensor<3x3xi8>
  %r = tensor.insert_slice %corner into %row[1, 0] [3, 3] [2, 2] : tensor<3x3xi8> into tensor<6x7xi8>
  return %r, %shifted : tensor<6x7xi8>, tensor<6x7xi8>
}
