// An access out of bounds, a misaligned view, a division by zero and an index that does not fit in
// memory each end the call with an error that names the op. The validation layer would also report an
// access that left its array on the way.

// RUN: tospirv-compile %s -o %t
// DEFINE: %{run} = tospirv-run %t --input=4xf32=10,11,12,13

func.func @gather(%x: tensor<?xf32>, %ids: tensor<3xi64>) -> tensor<3xf32> {
  %empty = tensor.empty() : tensor<3xf32>
  %r = linalg.map ins(%ids : tensor<3xi64>) outs(%empty : tensor<3xf32>) (%id: i64, %out: f32) {
    %i = arith.index_cast %id : i64 to index
    %v = tensor.extract %x[%i] : tensor<?xf32>
    linalg.yield %v : f32
  }
  return %r : tensor<3xf32>
}
// RUN: %{run} --function=gather --input=3xi64=3,0,2 | FileCheck %s --check-prefix=GATHERED
// RUN: not %{run} --function=gather --input=3xi64=0,-1,2 2>&1 | FileCheck %s --check-prefix=GATHER
// RUN: not %{run} --function=gather --input=3xi64=0,1,4 2>&1 | FileCheck %s --check-prefix=GATHER
// RUN: not %{run} --function=gather --input=3xi64=4294967298,1,2 2>&1 | FileCheck %s --check-prefix=GATHER
// RUN: not tospirv-run %t --function=gather --input=0xf32= --input=3xi64=0 2>&1 | FileCheck %s --check-prefix=GATHER
// GATHERED: 3xf32=13,10,12
// GATHER: faults.mlir:[[@LINE-11]]:10: tensor.extract: the index is out of bounds in dimension 0

// The program's own assertion comes first, and sees all 64 bits.
func.func @asserted(%x: tensor<4xf32>, %ids: tensor<3xi64>) -> tensor<3xf32> {
  %empty = tensor.empty() : tensor<3xf32>
  %n = arith.constant 4 : index
  %r = linalg.map ins(%ids : tensor<3xi64>) outs(%empty : tensor<3xf32>) (%id: i64, %out: f32) {
    %i = arith.index_cast %id : i64 to index
    %below = arith.cmpi slt, %i, %n : index
    cf.assert %below, "no such token"
    %v = tensor.extract %x[%i] : tensor<4xf32>
    linalg.yield %v : f32
  }
  return %r : tensor<3xf32>
}
// RUN: not %{run} --function=asserted --input=3xi64=1,4294967298,3000000000 2>&1 \
// RUN: | FileCheck %s --check-prefix=ASSERTED
// ASSERTED: no such token

func.func @scatter(%x: tensor<4xf32>, %ids: tensor<2x1xi32>, %v: tensor<2xf32>) -> tensor<4xf32> {
  %r = tensor.scatter %v into %x[%ids] scatter_dims([0]) unique
    : (tensor<2xf32>, tensor<4xf32>, tensor<2x1xi32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
// RUN: not %{run} --function=scatter --input=2x1xi32=0,-100 --input=2xf32=1,2 2>&1 \
// RUN: | FileCheck %s --check-prefix=SCATTER
// SCATTER: tensor.scatter: the index is out of bounds

func.func @tosa(%x: tensor<1x4x1xf32>, %ids: tensor<1x3xi32>) -> tensor<1x3x1xf32> {
  %r = tosa.gather %x, %ids : (tensor<1x4x1xf32>, tensor<1x3xi32>) -> tensor<1x3x1xf32>
  return %r : tensor<1x3x1xf32>
}
// RUN: not tospirv-run %t --function=tosa --input=1x4x1xf32=1 --input=1x3xi32=0,4,-1 2>&1 \
// RUN: | FileCheck %s --check-prefix=TOSA
// TOSA: tosa.gather: the index is out of bounds

func.func @histogram(%ids: memref<5xi32>, %bins: memref<4xi32>) {
  %one = arith.constant 1 : i32
  scf.forall (%i) in (5) {
    %id = memref.load %ids[%i] : memref<5xi32>
    %bin = arith.index_cast %id : i32 to index
    %old = memref.atomic_rmw addi %one, %bins[%bin] : (i32, memref<4xi32>) -> i32
  }
  return
}
// RUN: not tospirv-run %t --function=histogram --input=5xi32=0,1,-1,9,4 --input=4xi32=0 2>&1 \
// RUN: | FileCheck %s --check-prefix=HISTOGRAM
// HISTOGRAM: memref.atomic_rmw: the index is out of bounds

func.func @insert(%x: tensor<4xf32>, %i: index) -> tensor<4xf32> {
  %one = arith.constant 1.0 : f32
  %r = tensor.insert %one into %x[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}
// RUN: not %{run} --function=insert --input=index=4 2>&1 | FileCheck %s --check-prefix=INSERT
// INSERT: tensor.insert: the index is out of bounds

// Each index is checked, although this position is within the array. So is one of a splat.
func.func @extract(%x: tensor<2x2xf32>, %j: index) -> f32 {
  %c0 = arith.constant 0 : index
  %r = tensor.extract %x[%c0, %j] : tensor<2x2xf32>
  return %r : f32
}
func.func @splat(%j: index) -> f32 {
  %c0 = arith.constant 0 : index
  %x = arith.constant dense<1.0> : tensor<2x2xf32>
  %r = tensor.extract %x[%c0, %j] : tensor<2x2xf32>
  return %r : f32
}
// RUN: not tospirv-run %t --function=extract --input=2x2xf32=1 --input=index=2 2>&1 \
// RUN: | FileCheck %s --check-prefix=EXTRACT
// RUN: not tospirv-run %t --function=splat --input=index=2 2>&1 | FileCheck %s --check-prefix=EXTRACT
// EXTRACT: tensor.extract: the index is out of bounds in dimension 1

func.func @short(%a: memref<?xf32>, %b: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %x = affine.load %b[symbol(%n) - 1 - %i] : memref<?xf32>
    affine.store %x, %a[%i] : memref<?xf32>
  }
  return
}
// RUN: %{run} --function=short --input=4xf32=1,2,3,4 | FileCheck %s --check-prefix=REVERSED
// RUN: not %{run} --function=short --input=3xf32=1 2>&1 | FileCheck %s --check-prefix=SHORT
// REVERSED: 4xf32=4,3,2,1
// SHORT: affine.load: the index is out of bounds

// The address wraps around to 0 in 32 bits.
func.func @strided(%x: memref<4xf32>, %stride: index) {
  %one = arith.constant 1.0 : f32
  scf.forall (%i) in (2) {
    %half = arith.muli %i, %stride : index
    %at = arith.muli %half, %stride : index
    memref.store %one, %x[%at] : memref<4xf32>
  }
  return
}
// RUN: not %{run} --function=strided --input=index=65536 2>&1 | FileCheck %s --check-prefix=STORE
// STORE: memref.store: the index is out of bounds

func.func @private(%x: memref<4xf32>, %at: memref<1xindex>) {
  scf.forall (%n) in (1) {
    %i = memref.load %at[%n] : memref<1xindex>
    %own = memref.alloca() : memref<4xf32>
    %v = memref.load %x[%n] : memref<4xf32>
    memref.store %v, %own[%i] : memref<4xf32>
    %c3 = arith.constant 3 : index
    %last = memref.load %own[%c3] : memref<4xf32>
    memref.store %last, %x[%c3] : memref<4xf32>
  }
  return
}
// RUN: not %{run} --function=private --input=1xindex=100000000 2>&1 | FileCheck %s --check-prefix=STORE

func.func @vectors(%x: memref<?xf32>, %at: memref<2xindex>) {
  scf.forall (%n) in (1) {
    %c1 = arith.constant 1 : index
    %i = memref.load %at[%n] : memref<2xindex>
    %lane = memref.load %at[%c1] : memref<2xindex>
    %v = vector.load %x[%i] : memref<?xf32>, vector<2xf32>
    %w = arith.addf %v, %v : vector<2xf32>
    %one = vector.extract %w[%lane] : f32 from vector<2xf32>
    memref.store %one, %x[%n] : memref<?xf32>
  }
  return
}
// The lane that is out of bounds is a fault only if it is the one that is used.
// RUN: %{run} --function=vectors --input=2xindex=3,0 | FileCheck %s --check-prefix=FIRST-LANE
// RUN: not %{run} --function=vectors --input=2xindex=3,1 2>&1 | FileCheck %s --check-prefix=VECTOR
// RUN: not %{run} --function=vectors --input=2xindex=0,2 2>&1 | FileCheck %s --check-prefix=LANE
// FIRST-LANE: 4xf32=26,11,12,13
// VECTOR: vector.load: the index is out of bounds
// LANE: vector.extract: the index is out of bounds

// A kernel's own views: a tile, and one of bytes.
func.func @views(%x: memref<4xf32>, %bytes: memref<12xi8>, %at: index, %shift: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %words = memref.view %bytes[%shift][] : memref<12xi8> to memref<2xi32>
    %word = memref.load %words[%c1] : memref<2xi32>
    %v = arith.sitofp %word : i32 to f32
    %tile = memref.subview %x[%at] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: ?>>
    memref.store %v, %tile[%c1] : memref<2xf32, strided<[1], offset: ?>>
    gpu.terminator
  }
  return
}
// DEFINE: %{views} = %{run} --function=views --input=12xi8=0,0,0,0,0,0,0,0,7,0,0,0
// RUN: %{views} --input=index=2 --input=index=4 | FileCheck %s --check-prefix=VIEWED
// RUN: not %{views} --input=index=3 --input=index=4 2>&1 | FileCheck %s --check-prefix=TILE
// RUN: not %{views} --input=index=0 --input=index=2 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// RUN: not %{views} --input=index=0 --input=index=8 2>&1 | FileCheck %s --check-prefix=BEYOND
// VIEWED: 4xf32=10,11,12,7
// TILE: memref.subview: the index is out of bounds
// MISALIGNED: memref.view: the shift is no multiple of the size of an element
// BEYOND: memref.view: the view reaches outside its memref

// A tile that is too wide does not reach into the next row, whatever view is taken of it.
!tile = memref<1x2xf32, strided<[2, 1], offset: ?>>
func.func @view_of_a_tile(%x: memref<2x2xf32>, %at: index) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %tile = memref.subview %x[0, %at] [1, 2] [1, 1] : memref<2x2xf32> to !tile
    %row = memref.collapse_shape %tile [[0, 1]] : !tile into memref<2xf32, strided<[1], offset: ?>>
    memref.store %one, %row[%c1] : memref<2xf32, strided<[1], offset: ?>>
    gpu.terminator
  }
  return
}
// RUN: not tospirv-run %t --function=view_of_a_tile --input=2x2xf32=0 --input=index=1 2>&1 \
// RUN: | FileCheck %s --check-prefix=TILE

!pair = memref<2xf32, strided<[1], offset: ?>>
func.func @chosen(%x: memref<4xf32>, %at: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1.0 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %own = memref.subview %x[%tx] [2] [1] : memref<4xf32> to !pair
    %given = memref.subview %x[%at] [2] [1] : memref<4xf32> to !pair
    %first = arith.cmpi eq, %tx, %c0 : index
    %pair = arith.select %first, %own, %given : !pair
    memref.store %one, %pair[%c1] : !pair
    gpu.terminator
  }
  return
}
// RUN: %{run} --function=chosen --input=index=2 | FileCheck %s --check-prefix=CHOSEN
// RUN: not %{run} --function=chosen --input=index=3 2>&1 | FileCheck %s --check-prefix=TILE
// CHOSEN: 4xf32=10,1,12,1

func.func @slice(%x: tensor<4xf32>, %at: tensor<index>) -> tensor<2xf32> {
  %i = tensor.extract %at[] : tensor<index>
  %r = tensor.extract_slice %x[%i] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}
// RUN: not %{run} --function=slice --input=index=3 2>&1 | FileCheck %s --check-prefix=SLICE
// SLICE: faults.mlir:[[@LINE-4]]:8: {{.*}}slice

// The corners of this loop are in bounds, and the rest is not.
func.func @cycle(%x: tensor<?xf32>) -> tensor<6xf32> {
  %empty = tensor.empty() : tensor<6xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 5)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]} ins(%x : tensor<?xf32>) outs(%empty : tensor<6xf32>) {
  ^bb0(%v: f32, %out: f32):
    linalg.yield %v : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}
// RUN: tospirv-run %t --function=cycle --input=5xf32=1,2,3,4,5 | FileCheck %s --check-prefix=CYCLED
// RUN: not %{run} --function=cycle 2>&1 | FileCheck %s --check-prefix=CYCLE
// CYCLED: 6xf32=1,2,3,4,5,1
// CYCLE: linalg.generic: the index is out of bounds

// A search that runs off the end stops there.
func.func @search(%x: memref<4xf32>, %wanted: f32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.while (%i = %c0) : (index) -> index {
    %v = memref.load %x[%i] : memref<4xf32>
    %more = arith.cmpf one, %v, %wanted : f32
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  return %r : index
}
// RUN: not %{run} --function=search --input=f32=5 2>&1 | FileCheck %s --check-prefix=LOAD
// LOAD: memref.load: the index is out of bounds

// The bounds of a loop hold for its counter, not for an index that it carries.
func.func @carried(%x: memref<4xf32>, %start: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1.0 : f32
  scf.forall (%n) in (1) {
    %end = scf.for %i = %c0 to %c4 step %c1 iter_args(%at = %start) -> index {
      memref.store %one, %x[%at] : memref<4xf32>
      %next = arith.addi %at, %c2 : index
      scf.yield %next : index
    }
  }
  return
}
// RUN: not %{run} --function=carried --input=index=0 2>&1 | FileCheck %s --check-prefix=STORE

// The faulty read gives no step of 0, which would never end.
func.func @stepped(%x: memref<4xf32>, %steps: memref<1xindex>, %which: memref<1xindex>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1.0 : f32
  scf.forall (%n) in (1) {
    %at = memref.load %which[%n] : memref<1xindex>
    %step = memref.load %steps[%at] : memref<1xindex>
    scf.for %i = %c0 to %c4 step %step {
      memref.store %one, %x[%i] : memref<4xf32>
    }
  }
  return
}
// RUN: not %{run} --function=stepped --input=1xindex=1 --input=1xindex=1 2>&1 | FileCheck %s --check-prefix=LOAD

func.func @divide(%a: tensor<3xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  %r = arith.divsi %a, %b : tensor<3xi32>
  return %r : tensor<3xi32>
}
func.func @divide_sizes(%x: tensor<?xf32>, %parts: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %part = arith.divsi %n, %parts : index
  %r = tensor.extract_slice %x[0] [%part] [1] : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @divide_atomically(%x: memref<1xi32>, %divisor: i32) {
  scf.forall (%n) in (1) {
    %old = memref.generic_atomic_rmw %x[%n] : memref<1xi32> {
    ^bb0(%v: i32):
      %q = arith.divsi %v, %divisor : i32
      memref.atomic_yield %q : i32
    }
  }
  return
}
// RUN: not tospirv-run %t --function=divide --input=3xi32=7,-7,5 --input=3xi32=1,0,1 2>&1 \
// RUN: | FileCheck %s --check-prefix=DIVIDE
// RUN: not %{run} --function=divide_sizes --input=index=0 2>&1 | FileCheck %s --check-prefix=DIVIDE
// RUN: not tospirv-run %t --function=divide_atomically --input=1xi32=6 --input=i32=0 2>&1 \
// RUN: | FileCheck %s --check-prefix=DIVIDE
// DIVIDE: faults.mlir:{{[0-9]+:[0-9]+}}: arith.divsi: division by zero

func.func @square(%x: tensor<2xindex>) -> tensor<2xindex> {
  %r = arith.muli %x, %x : tensor<2xindex>
  return %r : tensor<2xindex>
}
// RUN: tospirv-run %t --function=square --input=2xindex=-3,46340 | FileCheck %s --check-prefix=SQUARED
// RUN: not tospirv-run %t --function=square --input=2xindex=-3,46341 2>&1 | FileCheck %s --check-prefix=FIT
// SQUARED: 2xindex=9,2147395600
// FIT: an index does not fit in 32 bits

func.func @backwards(%x: memref<4xf32>, %step: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1.0 : f32
  scf.parallel (%i) = (%c0) to (%c4) step (%step) {
    memref.store %one, %x[%i] : memref<4xf32>
  }
  return
}
// RUN: not %{run} --function=backwards --input=index=0 2>&1 | FileCheck %s --check-prefix=STEP
// STEP: the step of a parallel loop is not positive

// A back end that writes SPIR-V of its own keeps the guards.
// RUN: tospirv-compile %s -o %t --function=chosen --target=foreign \
// RUN:   --load-dialect-plugin=%build_dir/lib/BackendPlugin.so
// RUN: not %{run} --function=chosen --input=index=100000000 2>&1 | FileCheck %s --check-prefix=TILE
