// Memory in kernels, run on the device.

// RUN: tospirv-compile %s -o %t

// A choice inside a loop that carries a memref.
func.func @choice(%a: memref<4xf32>, %b: memref<4xf32>, %out: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %size, %sy = %c1, %sz = %c1) {
    %stays = arith.cmpi eq, %i, %c1 : index
    %chosen = scf.for %j = %c0 to %i step %c1 iter_args(%p = %a) -> memref<4xf32> {
      %next = arith.select %stays, %p, %b : memref<4xf32>
      scf.yield %next : memref<4xf32>
    }
    %v = memref.load %chosen[%i] : memref<4xf32>
    memref.store %v, %out[%i] : memref<4xf32>
    gpu.terminator
  }
  return
}
// RUN: tospirv-run %t --function=choice --input=4xf32=1,2,3,4 --input=4xf32=5,6,7,8 --input=4xf32=0 \
// RUN: | FileCheck %s --check-prefix=CHOICE
// CHOICE: 4xf32=1,2,7,8

// A complex number is aligned as its parts are.
func.func @pairs(%a: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %size, %sy = %c1, %sz = %c1) {
    %bytes = memref.alloca() : memref<16xi8>
    %c4 = arith.constant 4 : index
    %floats = memref.view %bytes[%c0][] : memref<16xi8> to memref<4xf32>
    %pairs = memref.view %bytes[%c4][] : memref<16xi8> to memref<1xcomplex<f32>>
    memref.copy %a, %floats : memref<4xf32> to memref<4xf32>
    %z = memref.load %pairs[%i] : memref<1xcomplex<f32>>
    %conjugate = complex.conj %z : complex<f32>
    memref.store %conjugate, %pairs[%i] : memref<1xcomplex<f32>>
    memref.copy %floats, %a : memref<4xf32> to memref<4xf32>
    gpu.terminator
  }
  return
}
// RUN: tospirv-run %t --function=pairs --input=4xf32=1,2,3,4 | FileCheck %s --check-prefix=PAIRS
// PAIRS: 4xf32=1,2,-3,4
