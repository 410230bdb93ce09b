// Sequential code whose inner loop depends on the data.
// CASE some
// INPUT: 25xf32 uniform -1 1
// CASE one
// INPUT: 1xf32 uniform -1 1
func.func @main(%m: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  scf.for %i = %c1 to %n step %c1 {
    %key = memref.load %m[%i] : memref<?xf32>
    %place = scf.while (%j = %i) : (index) -> index {
      %inside = arith.cmpi ugt, %j, %c0 : index
      %before = arith.subi %j, %c1 : index
      %moves = scf.if %inside -> i1 {
        %v = memref.load %m[%before] : memref<?xf32>
        %larger = arith.cmpf ogt, %v, %key : f32
        scf.yield %larger : i1
      } else {
        scf.yield %inside : i1
      }
      scf.condition(%moves) %j : index
    } do {
    ^bb0(%j: index):
      %before = arith.subi %j, %c1 : index
      %v = memref.load %m[%before] : memref<?xf32>
      memref.store %v, %m[%j] : memref<?xf32>
      scf.yield %before : index
    }
    memref.store %key, %m[%place] : memref<?xf32>
  }
  return
}
