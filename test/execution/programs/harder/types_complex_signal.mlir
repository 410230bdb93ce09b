// Complex numbers as arguments and results: in a tensor, in a memref and as a scalar.
// INPUT: 37xcomplex<f32> uniform -2 2
// INPUT: complex<f32> uniform 1 2
// INPUT: 4xcomplex<f32> uniform -2 2
!z = complex<f32>
func.func @main(%x: tensor<?xcomplex<f32>>, %gain: !z, %state: memref<4xcomplex<f32>>)
    -> (tensor<?xf32>, tensor<?x!z>, !z) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x!z>
  %e = tensor.empty(%n) : tensor<?xf32>
  %sizes = linalg.map ins(%x : tensor<?x!z>) outs(%e : tensor<?xf32>) (%z: !z, %out: f32) {
    %a = complex.abs %z : !z
    linalg.yield %a : f32
  }
  %scaled = linalg.map ins(%x : tensor<?x!z>) outs(%x : tensor<?x!z>) (%z: !z, %out: !z) {
    %p = complex.mul %z, %gain : !z
    linalg.yield %p : !z
  }
  %old = memref.load %state[%c0] : memref<4x!z>
  %mirrored = complex.conj %old : !z
  memref.store %gain, %state[%c0] : memref<4x!z>
  return %sizes, %scaled, %mirrored : tensor<?xf32>, tensor<?x!z>, !z
}
