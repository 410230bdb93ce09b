// A tensor computed from a memref keeps its value when the memref changes, and is stored into a
// view.
// INPUT: 4x6xf32 uniform -1 1
// INPUT: 4x6xf32 uniform -1 1
func.func @main(%m: memref<4x6xf32>, %x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %one = arith.constant 1.0 : f32
  %old = bufferization.to_tensor %m restrict : memref<4x6xf32> to tensor<4x6xf32>
  %sum = arith.addf %old, %x : tensor<4x6xf32>
  linalg.fill ins(%one : f32) outs(%m : memref<4x6xf32>)
  %r = math.exp %sum : tensor<4x6xf32>
  %left = tensor.extract_slice %r[0, 0] [4, 3] [1, 1] : tensor<4x6xf32> to tensor<4x3xf32>
  %right = memref.subview %m[0, 3] [4, 3] [1, 1] : memref<4x6xf32> to memref<4x3xf32, strided<[6, 1], offset: 3>>
  bufferization.materialize_in_destination %left in writable %right : (tensor<4x3xf32>, memref<4x3xf32, strided<[6, 1], offset: 3>>) -> ()
  return %r : tensor<4x6xf32>
}
