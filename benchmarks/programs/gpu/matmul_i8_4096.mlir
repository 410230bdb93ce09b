// A large square matmul of i8, summed in i32.
//
// INPUT: 4096x4096xi8 ints -128 127
// INPUT: 4096x4096xi8 ints -128 127
// FLOPS: 137438953472
// BYTES: 100663296
// INNER-LOOP: bytes

func.func @main(%a: tensor<4096x4096xi8>, %b: tensor<4096x4096xi8>) -> tensor<4096x4096xi32> {
  %zero = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<4096x4096xi32>
  %1 = linalg.fill ins(%zero : i32) outs(%0 : tensor<4096x4096xi32>) -> tensor<4096x4096xi32>
  %2 = linalg.matmul
      ins(%a, %b : tensor<4096x4096xi8>, tensor<4096x4096xi8>)
      outs(%1 : tensor<4096x4096xi32>) -> tensor<4096x4096xi32>
  return %2 : tensor<4096x4096xi32>
}
