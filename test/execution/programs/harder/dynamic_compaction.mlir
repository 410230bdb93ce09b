// Keeps the positive elements: the size of the result depends on the data, and may be zero.
// CASE some
// INPUT: 37xf32 uniform -1 1
// CASE none
// INPUT: 5xf32 uniform -2 -1
// CASE empty
// INPUT: 0xf32 uniform -1 1
// ALLOW-TRIVIAL
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %kept = memref.alloc(%n) : memref<?xf32>
  %count = scf.for %i = %c0 to %n step %c1 iter_args(%k = %c0) -> index {
    %v = tensor.extract %x[%i] : tensor<?xf32>
    %positive = arith.cmpf ogt, %v, %zero : f32
    %next = scf.if %positive -> index {
      memref.store %v, %kept[%k] : memref<?xf32>
      %more = arith.addi %k, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %k : index
    }
    scf.yield %next : index
  }
  %all = bufferization.to_tensor %kept restrict : memref<?xf32> to tensor<?xf32>
  %r = tensor.extract_slice %all[0] [%count] [1] : tensor<?xf32> to tensor<?xf32>
  %roots = math.sqrt %r : tensor<?xf32>
  return %roots : tensor<?xf32>
}
