// Integer types with a sign, as StableHLO's lowering to Linalg leaves them: in signatures, constants
// and ops that move data, with casts to signless types wherever something is computed.
// INPUT: 5x7xui8 ints 0 255
// INPUT: 7xsi16 ints -30000 30000
// INPUT: ui32 values 4000000000
// INPUT: 3xui64 ints 1 9000000000
func.func private @flip(%x: tensor<?x7xui8>) -> tensor<7x?xui8> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x7xui8>
  %e = tensor.empty(%n) : tensor<7x?xui8>
  %t = linalg.transpose ins(%x : tensor<?x7xui8>) outs(%e : tensor<7x?xui8>) permutation = [1, 0]
  return %t : tensor<7x?xui8>
}
memref.global "private" constant @levels : memref<2xui8> = dense<[3, 250]>
func.func @main(%image: tensor<?x7xui8>, %signed: tensor<7xsi16>, %seed: ui32, %counts: memref<3xui64>)
    -> (tensor<7x?xui8>, tensor<?x7xf32>, tensor<7xsi16>, ui32) {
  %flipped = func.call @flip(%image) : (tensor<?x7xui8>) -> tensor<7x?xui8>
  %bytes = builtin.unrealized_conversion_cast %image : tensor<?x7xui8> to tensor<?x7xi8>
  %floats = arith.uitofp %bytes : tensor<?x7xi8> to tensor<?x7xf32>

  %halved = linalg.map ins(%signed : tensor<7xsi16>) outs(%signed : tensor<7xsi16>) (%s: si16, %out: si16) {
    %one = arith.constant 1 : i16
    %bits = builtin.unrealized_conversion_cast %s : si16 to i16
    %half = arith.shrsi %bits, %one : i16
    %r = builtin.unrealized_conversion_cast %half : i16 to si16
    linalg.yield %r : si16
  }

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %levels = memref.get_global @levels : memref<2xui8>
  %level = memref.load %levels[%c1] : memref<2xui8>
  %byte = builtin.unrealized_conversion_cast %level : ui8 to i8
  %word = builtin.unrealized_conversion_cast %seed : ui32 to i32
  %addend = arith.extui %byte : i8 to i32
  %sum = arith.addi %word, %addend : i32
  %next = builtin.unrealized_conversion_cast %sum : i32 to ui32
  %count = memref.load %counts[%c1] : memref<3xui64>
  memref.store %count, %counts[%c0] : memref<3xui64>
  return %flipped, %floats, %halved, %next : tensor<7x?xui8>, tensor<?x7xf32>, tensor<7xsi16>, ui32
}
