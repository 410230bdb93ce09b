// Gradient descent with a decaying rate and a running loss, both carried as floats.
// CASE six
// INPUT: 19xf32 uniform -1 1
// INPUT: i32 values 6
// CASE none
// INPUT: 19xf32 uniform -1 1
// INPUT: i32 values 0
func.func @main(%x: tensor<19xf32>, %steps: i32) -> (tensor<19xf32>, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %zero_i32 = arith.constant 0 : i32
  %one = arith.constant 1.0 : f32
  %one_i32 = arith.constant 1 : i32
  %half = arith.constant 0.5 : f32
  %r:3 = scf.for %i = %zero_i32 to %steps step %one_i32 iter_args(%t = %x, %rate = %half, %total = %one) -> (tensor<19xf32>, f32, f32) : i32 {
    %next = linalg.generic {
        indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> (i)>],
        iterator_types = ["parallel"]}
        ins(%t, %rate : tensor<19xf32>, f32) outs(%t : tensor<19xf32>) {
    ^bb0(%v: f32, %k: f32, %o: f32):
      %d = arith.mulf %v, %k : f32
      %s = arith.subf %v, %d : f32
      linalg.yield %s : f32
    } -> tensor<19xf32>
    %z_e = tensor.empty() : tensor<f32>
    %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<f32>) -> tensor<f32>
    %norm = linalg.dot
        ins(%next, %next : tensor<19xf32>, tensor<19xf32>)
        outs(%z : tensor<f32>) -> tensor<f32>
    %loss = tensor.extract %norm[] : tensor<f32>
    %number = arith.sitofp %i : i32 to f32
    %sum = math.fma %loss, %number, %total : f32
    %slower = arith.mulf %rate, %half : f32
    scf.yield %next, %slower, %sum : tensor<19xf32>, f32, f32
  }
  return %r#0, %r#1, %r#2 : tensor<19xf32>, f32, f32
}
