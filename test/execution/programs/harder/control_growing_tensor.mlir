// A loop whose tensor grows in each iteration.
// CASE five
// INPUT: 3xf32 uniform -1 1
// INPUT: index values 5
// CASE none
// INPUT: 3xf32 uniform -1 1
// INPUT: index values 0
func.func @main(%x: tensor<?xf32>, %steps: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %steps step %c1 iter_args(%t = %x) -> tensor<?xf32> {
    %cosines = math.cos %t : tensor<?xf32>
    %longer = tensor.concat dim(0) %t, %cosines : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %longer : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
