// A while loop adds the two halves of a tensor until one element is left.
// CASE many
// INPUT: 64xf32 uniform -1 1
// CASE one
// INPUT: 1xf32 uniform -1 1
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.while (%t = %x) : (tensor<?xf32>) -> tensor<?xf32> {
    %n = tensor.dim %t, %c0 : tensor<?xf32>
    %more = arith.cmpi ugt, %n, %c1 : index
    scf.condition(%more) %t : tensor<?xf32>
  } do {
  ^bb0(%t: tensor<?xf32>):
    %n = tensor.dim %t, %c0 : tensor<?xf32>
    %h = arith.divui %n, %c2 : index
    %low = tensor.extract_slice %t[0] [%h] [1] : tensor<?xf32> to tensor<?xf32>
    %high = tensor.extract_slice %t[%h] [%h] [1] : tensor<?xf32> to tensor<?xf32>
    %sum = arith.addf %low, %high : tensor<?xf32>
    scf.yield %sum : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
