// A cluster is reduced over its active lanes, with or without the instruction for that.

// RUN: tospirv-run --dump-target | sed 's/"GroupNonUniformClustered",//' > %t.json
// RUN: tospirv-run %s --input=7xi32=1,2,4,8,16,32,64 | FileCheck %s
// RUN: tospirv-run %s --input=7xi32=1,2,4,8,16,32,64 --target=%t.json | FileCheck %s
// CHECK: 7xi32=13,2,13,13,112,112,112

func.func @main(%a: memref<7xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 7 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %size, %sy = %c1, %sz = %c1) {
    %takes_part = arith.cmpi ne, %i, %c1 : index
    scf.if %takes_part {
      %v = memref.load %a[%i] : memref<7xi32>
      %sum = gpu.subgroup_reduce add %v cluster(size = 4) : (i32) -> i32
      memref.store %sum, %a[%i] : memref<7xi32>
    }
    gpu.terminator
  }
  return
}
