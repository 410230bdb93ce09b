// A kernel's accesses to whole vectors stay wide through all stages, and are guarded as a whole.

// RUN: tospirv-opt %s --linalg-to-spirv=target=%S/../Inputs/no-fallbacks.json | FileCheck %s
// RUN: tospirv-compile %s -o %t

// The accesses are proved to be in bounds, although the transfer does not say so. Only the host
// sees that the view is aligned. With five arrays, two must share a binding.
// CHECK-LABEL: tospirv.kernel
// CHECK-NOT: {{Atomic|"StorageBuffer" .* : f32}}
// CHECK-COUNT-4: spirv.Load "StorageBuffer" {{.*}} : vector<4xf32>
// CHECK-NOT: {{Atomic|"StorageBuffer" .* : f32}}
// CHECK: spirv.Store "StorageBuffer" {{.*}} : vector<4xf32>
// CHECK-NOT: {{Atomic|"StorageBuffer" .* : f32}}
// CHECK-LABEL: func.func @proved
// RUN: tospirv-run %t --function=proved --input=12xf32=0,0,0,0,1,2,3,4,5,6,7,8 --input=8xf32=10 \
// RUN:   --input=8xf32=100 --input=8xf32=1000 --input=8xf32=0 --input=1 \
// RUN: | grep -x 8xf32=1111,1112,1113,1114,1115,1116,1117,1118
func.func @proved(%a: memref<12xf32>, %b: memref<8xf32>, %c: memref<8xf32>, %d: memref<8xf32>,
                  %sum: memref<8xf32>, %skipped: index) {
  %c4 = arith.constant 4 : index
  %pad = arith.constant 0.0 : f32
  %start = arith.muli %skipped, %c4 : index
  %part = memref.subview %a[%start] [8] [1] : memref<12xf32> to memref<8xf32, strided<[1], offset: ?>>
  scf.forall (%n) in (2) {
    %i = arith.muli %n, %c4 : index
    %0 = vector.transfer_read %part[%i], %pad : memref<8xf32, strided<[1], offset: ?>>, vector<4xf32>
    %1 = vector.load %b[%i] : memref<8xf32>, vector<4xf32>
    %2 = vector.load %c[%i] : memref<8xf32>, vector<4xf32>
    %3 = vector.load %d[%i] : memref<8xf32>, vector<4xf32>
    %4 = arith.addf %0, %1 : vector<4xf32>
    %5 = arith.addf %2, %3 : vector<4xf32>
    %6 = arith.addf %4, %5 : vector<4xf32>
    vector.store %6, %sum[%i] : memref<8xf32>, vector<4xf32>
  }
  return
}

// The host checks the first and the last element of each access.
// CHECK-LABEL: tospirv.kernel
// CHECK-NOT: {{Atomic|"StorageBuffer" .* : f32}}
// CHECK: spirv.Load "StorageBuffer" {{.*}} : vector<4xf32>
// CHECK: spirv.Store "StorageBuffer" {{.*}} : vector<4xf32>
// CHECK-NOT: {{Atomic|"StorageBuffer" .* : f32}}
// CHECK-LABEL: func.func @checked_by_the_host
// DEFINE: %{host} = tospirv-run %t --function=checked_by_the_host
// RUN: %{host} --input=4xf32=1,2,3,4 --input=4xf32=0 | grep -x 4xf32=-1,-2,-3,-4
// RUN: not %{host} --input=3xf32=1 --input=4xf32=0 2>&1 | grep 'vector.load: the index is out of bounds'
// RUN: not %{host} --input=8xf32=1 --input=7xf32=0 2>&1 | grep 'vector.store: the index is out of bounds'
func.func @checked_by_the_host(%a: memref<?xf32>, %b: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %b, %c0 : memref<?xf32>
  scf.forall (%i) = (0) to (%n) step (4) {
    %v = vector.load %a[%i] : memref<?xf32>, vector<4xf32>
    %w = arith.negf %v : vector<4xf32>
    vector.store %w, %b[%i] : memref<?xf32>, vector<4xf32>
  }
  return
}

// The kernel tests the whole vector. If that fails, the elements that are used may still be inside.
// CHECK-LABEL: tospirv.kernel
// CHECK: spirv.Load "StorageBuffer" {{.*}} : vector<4xf32>
// CHECK-LABEL: func.func @checked_by_the_kernel
// DEFINE: %{kernel} = tospirv-run %t --function=checked_by_the_kernel --input=6xf32=1,2,3,4,5,6
// RUN: %{kernel} --input=2xi32=1,0 --input=2xf32=0 | grep -x 2xf32=6,2
// RUN: not %{kernel} --input=2xi32=2,0 --input=2xf32=0 2>&1 | grep 'vector.load: the index is out of bounds'
func.func @checked_by_the_kernel(%a: memref<6xf32>, %ids: memref<2xi32>, %b: memref<2xf32>) {
  %c4 = arith.constant 4 : index
  scf.forall (%n) in (2) {
    %id = memref.load %ids[%n] : memref<2xi32>
    %row = arith.index_cast %id : i32 to index
    %i = arith.muli %row, %c4 : index
    %v = vector.load %a[%i] : memref<6xf32>, vector<4xf32>
    %second = vector.extract %v[1] : f32 from vector<4xf32>
    memref.store %second, %b[%n] : memref<2xf32>
  }
  return
}

// The comparisons that make a mask prove that its accesses are in bounds.
// CHECK-LABEL: tospirv.kernel
// CHECK-NOT: Atomic
// CHECK: spirv.Load "StorageBuffer" {{.*}} : vector<4xf32>
// CHECK-NOT: Atomic
// CHECK-LABEL: func.func @masked
// RUN: tospirv-run %t --function=masked --input=6xf32=1,2,3,4,5,6 | grep -x 6xf32=-1,-2,-3,-4,-5,-6
func.func @masked(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.forall (%i) = (0) to (%n) step (4) {
    %size = affine.min affine_map<(i)[n] -> (n - i, 4)>(%i)[%n]
    %tile = memref.subview %a[%i] [%size] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
    %mask = vector.create_mask %size : vector<4xi1>
    %v = vector.transfer_read %tile[%c0], %pad, %mask {in_bounds = [true]}
        : memref<?xf32, strided<[1], offset: ?>>, vector<4xf32>
    %w = arith.negf %v : vector<4xf32>
    vector.transfer_write %w, %tile[%c0], %mask {in_bounds = [true]}
        : vector<4xf32>, memref<?xf32, strided<[1], offset: ?>>
  }
  return
}

// An index that a loop carries does not step as the loop's counter does.
// RUN: tospirv-run %t --function=carried_index --input=8xf32=1,2,3,4,5,6,7,8 --input=8xf32=0 \
// RUN: | grep -x 8xf32=1,2,3,4,2,3,4,5
func.func @carried_index(%a: memref<8xf32>, %b: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %end = scf.for %i = %c0 to %c8 step %c4 iter_args(%from = %c0) -> index {
    %v = vector.load %a[%from] : memref<8xf32>, vector<4xf32>
    vector.store %v, %b[%i] : memref<8xf32>, vector<4xf32>
    %next = arith.addi %from, %c1 : index
    scf.yield %next : index
  }
  return
}
