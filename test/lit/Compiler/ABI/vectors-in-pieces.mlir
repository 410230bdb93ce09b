// Vectors that are not aligned reach across the ends of pieces and of windows.
// RUN: echo '{"limits": {"storage_buffer_range": 16384}}' > %t.json
// RUN: %check_program %s --runner-arg=--target=%t.json

// INPUT: 6003xf32 uniform -1 1
// INPUT: 6003xf32 uniform -1 1
// INPUT: 30003xf32 uniform -1 1
func.func @main(%a: memref<6003xf32>, %b: memref<6003xf32>, %line: memref<?xf32>) {
  scf.forall (%i) = (3) to (6003) step (4) {
    %v = vector.load %a[%i] : memref<6003xf32>, vector<4xf32>
    vector.store %v, %b[%i] : memref<6003xf32>, vector<4xf32>
  }
  %c0 = arith.constant 0 : index
  %n = memref.dim %line, %c0 : memref<?xf32>
  scf.forall (%i) = (3) to (%n) step (4) {
    %v = vector.load %line[%i] : memref<?xf32>, vector<4xf32>
    %w = arith.negf %v : vector<4xf32>
    vector.store %w, %line[%i] : memref<?xf32>, vector<4xf32>
  }
  return
}
