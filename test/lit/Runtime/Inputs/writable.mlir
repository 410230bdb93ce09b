!vector = tensor<4xi32>

// Returns %x with %by[3] added to the elements that %ids names, and then %by[0]
// added to the first.
func.func @add(%x: !vector {bufferization.writable = true}, %by: !vector,
               %ids: tensor<2xi32>) -> !vector {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %last = tensor.extract %by[%c3] : !vector
  %updates = tensor.splat %last : tensor<2xi32>
  %y = tospirv.scatter %updates into %x[%ids] dims = [0]
      : tensor<2xi32> into !vector[tensor<2xi32>] {
  ^bb0(%old: i32, %update: i32):
    %sum = arith.addi %old, %update : i32
    tospirv.yield %sum : i32
  }
  %old = tensor.extract %y[%c0] : !vector
  %first = tensor.extract %by[%c0] : !vector
  %sum = arith.addi %old, %first : i32
  %z = tensor.insert %sum into %y[%c0] : !vector
  return %z : !vector
}

// Stores sevens in a memref.
func.func @mark(%m: memref<4xi32>, %ids: tensor<2xi32>) {
  %x = bufferization.to_tensor %m : memref<4xi32> to !vector
  %sevens = arith.constant dense<7> : tensor<2xi32>
  %y = tospirv.scatter %sevens into %x[%ids] dims = [0]
      : tensor<2xi32> into !vector[tensor<2xi32>] {
  ^bb0(%old: i32, %update: i32):
    tospirv.yield %update : i32
  }
  bufferization.materialize_in_destination %y in writable %m
      : (!vector, memref<4xi32>) -> ()
  return
}
