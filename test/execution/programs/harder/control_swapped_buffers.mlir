// The loop swaps two pairs of buffers, which so never alias. With a fifth array, some must share
// a binding on vulkan-minimal.
//
// INPUT: 16xi32 ints 1 9
// INPUT: 16xi32 ints 1 9
// INPUT: 16xi32 ints 1 9
// INPUT: 16xi32 ints 1 9
// INPUT: 16xi32 ints 1 9
// INPUT: index values 3
!m = memref<16xi32>
func.func @main(%u: !m, %v: !m, %spare_u: !m, %spare_v: !m, %scale: !m, %steps: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last:4 = scf.for %step = %c0 to %steps step %c1
      iter_args(%a = %u, %b = %v, %next_a = %spare_u, %next_b = %spare_v) -> (!m, !m, !m, !m) {
    scf.forall (%i) in (16) {
      %x = memref.load %a[%i] : !m
      %y = memref.load %b[%i] : !m
      %factor = memref.load %scale[%i] : !m
      %sum = arith.addi %x, %y : i32
      %product = arith.muli %x, %factor : i32
      memref.store %sum, %next_a[%i] : !m
      memref.store %product, %next_b[%i] : !m
    }
    scf.yield %next_a, %next_b, %a, %b : !m, !m, !m, !m
  }
  return
}
