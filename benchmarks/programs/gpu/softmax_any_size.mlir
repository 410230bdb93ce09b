// A softmax whose sizes are known only at run time. Five operations are counted for each element.
//
// INPUT: 4096x1024xf32 uniform -3 3
// TOLERANCE: rtol=1e-3
// FLOPS: 20971520
// BYTES: 33554432

func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x_size0 = tensor.dim %x, %c0 : tensor<?x?xf32>
  %x_size1 = tensor.dim %x, %c1 : tensor<?x?xf32>
  %0 = tensor.empty(%x_size0, %x_size1) : tensor<?x?xf32>
  %1 = linalg.softmax dimension(1)
      ins(%x : tensor<?x?xf32>)
      outs(%0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}
