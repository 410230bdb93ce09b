// The sum of two arrays whose sizes are known only at run time.
//
// INPUT: 4001x4099xf32 uniform -1 1
// INPUT: 4001x4099xf32 uniform -1 1
// FLOPS: 16400099
// BYTES: 196801188

func.func @main(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x_size0 = tensor.dim %x, %c0 : tensor<?x?xf32>
  %x_size1 = tensor.dim %x, %c1 : tensor<?x?xf32>
  %0 = tensor.empty(%x_size0, %x_size1) : tensor<?x?xf32>
  %1 = linalg.add
      ins(%x, %y : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}
