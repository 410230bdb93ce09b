// A loop of blocks with two exits, which carries a tensor and a float.
// CASE runs_out
// INPUT: 5xf32 uniform 0.1 0.2
// INPUT: index values 2
// CASE leaves_early
// INPUT: 5xf32 uniform 1 2
// INPUT: index values 50
func.func @main(%x: tensor<5xf32>, %steps: index) -> (tensor<5xf32>, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %limit = arith.constant 20.0 : f32
  cf.br ^head(%c0, %x, %one : index, tensor<5xf32>, f32)
^head(%i: index, %t: tensor<5xf32>, %product: f32):
  %done = arith.cmpi uge, %i, %steps : index
  cf.cond_br %done, ^finished, ^body
^body:
  %next = arith.addf %t, %t : tensor<5xf32>
  %first = tensor.extract %next[%c0] : tensor<5xf32>
  %more = arith.mulf %product, %first : f32
  %large = arith.cmpf ogt, %first, %limit : f32
  %j = arith.addi %i, %c1 : index
  cf.cond_br %large, ^overflow, ^head(%j, %next, %more : index, tensor<5xf32>, f32)
^overflow:
  %negated = arith.negf %next : tensor<5xf32>
  return %negated, %first : tensor<5xf32>, f32
^finished:
  return %t, %product : tensor<5xf32>, f32
}

func.func private @reference(%x: tensor<5xf32>, %steps: index) -> (tensor<5xf32>, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %limit = arith.constant 20.0 : f32
  %false = arith.constant false
  %r:3 = scf.for %i = %c0 to %steps step %c1 iter_args(%t = %x, %product = %one, %left = %false) -> (tensor<5xf32>, f32, i1) {
    %s:3 = scf.if %left -> (tensor<5xf32>, f32, i1) {
      scf.yield %t, %product, %left : tensor<5xf32>, f32, i1
    } else {
      %next = arith.addf %t, %t : tensor<5xf32>
      %first = tensor.extract %next[%c0] : tensor<5xf32>
      %more = arith.mulf %product, %first : f32
      %large = arith.cmpf ogt, %first, %limit : f32
      %negated = arith.negf %next : tensor<5xf32>
      %u = arith.select %large, %negated, %next : tensor<5xf32>
      %v = arith.select %large, %first, %more : f32
      scf.yield %u, %v, %large : tensor<5xf32>, f32, i1
    }
    scf.yield %s#0, %s#1, %s#2 : tensor<5xf32>, f32, i1
  }
  return %r#0, %r#1 : tensor<5xf32>, f32
}
// REFERENCE: reference
