// A tensor of a memref shows what the memref holds when the tensor is used. torch-mlir's lowering of
// tm_tensor puts to_tensor before the stores in this way. It is read through a slice, in the loop
// that writes the memref, between two writes, and at the end. The last write goes through to_buffer.
// INPUT: 6xf32 values 1 2 3 4 5 6
func.func @main(%x: tensor<6xf32>) -> (tensor<6xf32>, tensor<3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %one = arith.constant 1.0 : f32
  %m = memref.alloc() : memref<6xf32>
  %t = bufferization.to_tensor %m restrict : memref<6xf32> to tensor<6xf32>
  %tail = tensor.extract_slice %t[3] [3] [1] : tensor<6xf32> to tensor<3xf32>
  memref.store %one, %m[%c0] : memref<6xf32>
  scf.for %i = %c1 to %c6 step %c1 {
    %before = arith.subi %i, %c1 : index
    %sum = tensor.extract %t[%before] : tensor<6xf32>
    %v = tensor.extract %x[%i] : tensor<6xf32>
    %next = arith.addf %sum, %v : f32
    memref.store %next, %m[%i] : memref<6xf32>
  }
  %squares = arith.mulf %tail, %tail : tensor<3xf32>
  %c5 = arith.constant 5 : index
  %same = bufferization.to_buffer %t : tensor<6xf32> to memref<6xf32>
  memref.store %one, %same[%c5] : memref<6xf32>
  return %t, %squares : tensor<6xf32>, tensor<3xf32>
}
