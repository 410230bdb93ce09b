// A constant table, and a mutable global that is read before and after it is written.
// INPUT: 9xi32 ints 0 3
// INPUT: 9xf32 uniform -1 1
memref.global "private" constant @table : memref<4xf32> = dense<[0.5, -1.0, 2.0, 8.0]>
memref.global "private" @state : memref<4xf32> = dense<1.0>
memref.global "private" @scratch : memref<4xf32> = uninitialized
func.func @main(%ids: memref<9xi32>, %out: memref<9xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %table = memref.get_global @table : memref<4xf32>
  %state = memref.get_global @state : memref<4xf32>
  %scratch = memref.get_global @scratch : memref<4xf32>
  linalg.add ins(%table, %state : memref<4xf32>, memref<4xf32>) outs(%scratch : memref<4xf32>)
  %again = memref.get_global @state : memref<4xf32>
  linalg.mul ins(%scratch, %table : memref<4xf32>, memref<4xf32>) outs(%again : memref<4xf32>)
  scf.parallel (%i) = (%c0) to (%c9) step (%c1) {
    %id = memref.load %ids[%i] : memref<9xi32>
    %at = arith.index_cast %id : i32 to index
    %inside = memref.get_global @state : memref<4xf32>
    %v = memref.load %inside[%at] : memref<4xf32>
    memref.store %v, %out[%i] : memref<9xf32>
  }
  return
}
