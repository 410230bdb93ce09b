// scf.parallel with odd bounds and steps, and reductions of three types.
// CASE some
// INPUT: 20x31xf32 uniform -1 1
// CASE empty
// INPUT: 1x31xf32 uniform -1 1
func.func @main(%m: memref<?x?xf32>) -> (f32, i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %one_i32 = arith.constant 1 : i32
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  %r:3 = scf.parallel (%i, %j) = (%c2, %c1) to (%rows, %columns) step (%c3, %c2) init (%one, %one_i32, %c5) -> (f32, i32, index) {
    %v = memref.load %m[%i, %j] : memref<?x?xf32>
    %square = arith.mulf %v, %v : f32
    memref.store %square, %m[%i, %j] : memref<?x?xf32>
    %positive = arith.cmpf ogt, %v, %zero : f32
    %hit = arith.extui %positive : i1 to i32
    scf.reduce(%square, %hit, %j : f32, i32, index) {
    ^bb0(%a: f32, %b: f32):
      %s = arith.addf %a, %b : f32
      scf.reduce.return %s : f32
    }, {
    ^bb0(%a: i32, %b: i32):
      %s = arith.addi %a, %b : i32
      scf.reduce.return %s : i32
    }, {
    ^bb0(%a: index, %b: index):
      %larger = arith.cmpi ugt, %a, %b : index
      %s = arith.select %larger, %a, %b : index
      scf.reduce.return %s : index
    }
  }
  return %r#0, %r#1, %r#2 : f32, i32, index
}
