// The assertion holds for the input but not for the result, which invocations past the edge
// must not see.
//
// INPUT: 1001xf32 uniform 1 2
func.func @main(%a: memref<1001xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<1001xf32>) {
  ^bb0(%x: f32):
    %ok = arith.cmpf ogt, %x, %zero : f32
    cf.assert %ok, "the input must be positive"
    %negated = arith.negf %x : f32
    linalg.yield %negated : f32
  }
  return
}
