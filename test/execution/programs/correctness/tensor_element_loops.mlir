// Loops that fill tensors one element at a time, and so become one kernel each. The first leaves
// its initial tensor to later users, and the second reads what it has inserted, in a branch.
//
// INPUT: 6x50xf32 ints -9 9
// INPUT: 200xi32 ints -3 15
// TOLERANCE: exact

func.func @main(%x: tensor<6x50xf32>, %labels: tensor<?xi32>)
    -> (tensor<6x50xf32>, tensor<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 6 : index
  %columns = arith.constant 50 : index
  %zero = arith.constant 0.0 : f32
  %sums = scf.for %i = %c0 to %rows step %c1 iter_args(%t = %x) -> tensor<6x50xf32> {
    %row:2 = scf.for %j = %c1 to %columns step %c1 iter_args(%u = %t, %sum = %zero)
        -> (tensor<6x50xf32>, f32) {
      %term = tensor.extract %x[%i, %j] : tensor<6x50xf32>
      %next = arith.addf %sum, %term : f32
      %v = tensor.insert %next into %u[%i, %j] : tensor<6x50xf32>
      scf.yield %v, %next : tensor<6x50xf32>, f32
    }
    %marked = tensor.insert %zero into %row#0[%i, %i] : tensor<6x50xf32>
    scf.yield %marked : tensor<6x50xf32>
  }
  %changes = arith.subf %sums, %x : tensor<6x50xf32>

  %none = arith.constant dense<0> : tensor<16xi32>
  %least = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %count = tensor.dim %labels, %c0 : tensor<?xi32>
  %counts = scf.for %i = %c0 to %count step %c1 iter_args(%t = %none) -> tensor<16xi32> {
    %label = tensor.extract %labels[%i] : tensor<?xi32>
    %is_valid = arith.cmpi sge, %label, %least : i32
    %next = scf.if %is_valid -> tensor<16xi32> {
      %bin = arith.index_cast %label : i32 to index
      %old = tensor.extract %t[%bin] : tensor<16xi32>
      %new = arith.addi %old, %one : i32
      %u = tensor.insert %new into %t[%bin] : tensor<16xi32>
      scf.yield %u : tensor<16xi32>
    } else {
      scf.yield %t : tensor<16xi32>
    }
    scf.yield %next : tensor<16xi32>
  }
  return %changes, %counts : tensor<6x50xf32>, tensor<16xi32>
}
