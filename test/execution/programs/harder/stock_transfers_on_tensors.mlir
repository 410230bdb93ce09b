// A loop of vector transfers on tensors, as Linalg's vectorizer leaves it.
// INPUT: 64xf32 uniform 1 2
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %pad = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c64 step %c8 iter_args(%t = %x) -> tensor<64xf32> {
    %v = vector.transfer_read %x[%i], %pad {in_bounds = [true]} : tensor<64xf32>, vector<8xf32>
    %w = arith.mulf %v, %v : vector<8xf32>
    %n = vector.transfer_write %w, %t[%i] {in_bounds = [true]} : vector<8xf32>, tensor<64xf32>
    scf.yield %n : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}
