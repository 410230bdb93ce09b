// One condition chooses between tensors of different sizes.
// CASE first
// INPUT: i1 values 1
// INPUT: 3xf32 uniform -1 1
// INPUT: 8xf32 uniform -1 1
// CASE second
// INPUT: i1 values 0
// INPUT: 3xf32 uniform -1 1
// INPUT: 8xf32 uniform -1 1
// REFERENCE: reference
func.func @main(%which: i1, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %chosen = arith.select %which, %a, %b : tensor<?xf32>
  %r = math.exp %chosen : tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func private @reference(%which: i1, %a: tensor<?xf32>, %b: tensor<?xf32>)
    -> tensor<?xf32> {
  %chosen = scf.if %which -> tensor<?xf32> {
    scf.yield %a : tensor<?xf32>
  } else {
    scf.yield %b : tensor<?xf32>
  }
  %r = math.exp %chosen : tensor<?xf32>
  return %r : tensor<?xf32>
}
