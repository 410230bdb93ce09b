// RUN: tospirv-opt %s --tospirv-guard-faults | FileCheck %s

// The loop runs over the memref's own size, so the bound is proved.
// CHECK-LABEL: func.func @proved
// CHECK-NOT: {{cf.assert|scf.if}}
// CHECK: return
func.func @proved(%m: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %x, %m[%bx] : memref<?xf32>
    gpu.terminator
  }
  return
}

// The index is linear in an id, so the host checks its extremes.
// CHECK-LABEL: func.func @checked_by_the_host
// CHECK: cf.assert {{.*}}memref.store: {{.*}}out of bounds
// CHECK: gpu.launch
// CHECK-NEXT: memref.store
func.func @checked_by_the_host(%m: memref<?xf32>, %x: f32, %n: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %x, %m[%bx] : memref<?xf32>
    gpu.terminator
  }
  return
}

// The index is data. The load is skipped and marked; the store fails at once.
// CHECK-LABEL: func.func @tested_by_the_kernel
// CHECK: %[[OK:.*]] = arith.cmpi ult
// CHECK: %[[X:.*]] = scf.if %[[OK]]
// CHECK-NEXT: memref.load %arg0
// CHECK: %[[MARKED:.*]] = tospirv.checked %[[X]], %[[OK]], "{{.*}}memref.load:
// CHECK: cf.assert %[[FITS:.*]], "{{.*}}memref.store:
// CHECK: scf.if %[[FITS]]
// CHECK-NEXT: memref.store %[[MARKED]]
func.func @tested_by_the_kernel(%from: memref<8xf32>, %to: memref<4xf32>, %at: memref<index>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %i = memref.load %at[] : memref<index>
    %x = memref.load %from[%i] : memref<8xf32>
    memref.store %x, %to[%i] : memref<4xf32>
    gpu.terminator
  }
  return
}

// CHECK-LABEL: func.func @division
// CHECK: %[[OK:.*]] = arith.cmpi ne, %arg1
// CHECK: %[[SAFE:.*]] = arith.select %[[OK]], %arg1, %c1
// CHECK: %[[MARKED:.*]] = tospirv.checked %[[SAFE]], %[[OK]], "{{.*}}division by zero" {on_host}
// CHECK: arith.divsi %arg0, %[[MARKED]]
func.func @division(%a: i32, %b: i32) -> i32 {
  %q = arith.divsi %a, %b : i32
  return %q : i32
}
