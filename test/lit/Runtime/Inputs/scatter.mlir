// x[ids[i + shift]] = 7 for three values of i.
func.func @main(%x: memref<4xi32>, %ids: memref<3xi32>, %shift: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  scf.forall (%i) in (3) {
    %word = memref.load %shift[%c0] : memref<1xi32>
    %by = arith.index_cast %word : i32 to index
    %j = arith.addi %i, %by : index
    %id = memref.load %ids[%j] : memref<3xi32>
    %at = arith.index_cast %id : i32 to index
    memref.store %seven, %x[%at] : memref<4xi32>
  }
  return
}
