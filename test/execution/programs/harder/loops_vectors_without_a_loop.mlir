// Vectors too long for an array's element, in code that no loop is around.
//
// INPUT: 4x6xf32 ints -9 9
// INPUT: 6xf32 ints -9 9
func.func @main(%x: memref<4x6xf32>, %y: memref<6xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %two = arith.constant dense<2.0> : vector<6xf32>
  %a = vector.load %x[%c0, %c0] : memref<4x6xf32>, vector<6xf32>
  %b = vector.load %y[%c0] : memref<6xf32>, vector<6xf32>
  %total = vector.reduction <add>, %a : vector<6xf32> into f32
  %sum = arith.addf %a, %b : vector<6xf32>
  vector.store %sum, %x[%c2, %c0] : memref<4x6xf32>, vector<6xf32>
  linalg.fill ins(%total : f32) outs(%y : memref<6xf32>)
  scf.forall (%i) in (1) {
    %c = vector.load %y[%i] : memref<6xf32>, vector<6xf32>
    %d = arith.mulf %c, %two : vector<6xf32>
    vector.store %d, %x[%i, %i] : memref<4x6xf32>, vector<6xf32>
  }
  return %total : f32
}
