// Reverses each run of 64 elements. transform.structured.promote allocates workgroup memory outside the gpu.launch,
// and each workgroup must get its own.
// INPUT: 262144xf32 permutation
// TOLERANCE: exact
// REFERENCE: reference
func.func @main(%a: memref<262144xf32>) {
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %blocks = arith.constant 4096 : index
  %shared = memref.alloc() : memref<64xf32, #gpu.address_space<workgroup>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %base = arith.muli %bx, %c64 : index
    %i = arith.addi %base, %t : index
    %x = memref.load %a[%i] : memref<262144xf32>
    memref.store %x, %shared[%t] : memref<64xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %j = arith.subi %c63, %t : index
    %y = memref.load %shared[%j] : memref<64xf32, #gpu.address_space<workgroup>>
    memref.store %y, %a[%i] : memref<262144xf32>
    gpu.terminator
  }
  return
}
func.func private @reference(%a: memref<262144xf32>) {
  affine.for %b = 0 to 4096 {
    affine.for %t = 0 to 32 {
      %x = affine.load %a[%b * 64 + %t] : memref<262144xf32>
      %y = affine.load %a[%b * 64 + 63 - %t] : memref<262144xf32>
      affine.store %y, %a[%b * 64 + %t] : memref<262144xf32>
      affine.store %x, %a[%b * 64 + 63 - %t] : memref<262144xf32>
    }
  }
  return
}
