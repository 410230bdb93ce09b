// A read out of bounds or a division by zero is no error if the program discards its value.

// RUN: tospirv-compile %s -o %t
// DEFINE: %{run} = tospirv-run %t --input=4xf32=10,11,12,13

// The second read depends on the first.
func.func @select(%x: tensor<4xf32>, %ids: tensor<2xi32>) -> tensor<3xf32> {
  %c2 = arith.constant 2 : index
  %none = arith.constant -1.0 : f32
  %r = tensor.generate {
  ^bb0(%i: index):
    %id = tensor.extract %ids[%i] : tensor<2xi32>
    %at = arith.index_cast %id : i32 to index
    %v = tensor.extract %x[%at] : tensor<4xf32>
    %twice = arith.addf %v, %v : f32
    %inside = arith.cmpi ult, %i, %c2 : index
    %w = arith.select %inside, %twice, %none : f32
    tensor.yield %w : f32
  } : tensor<3xf32>
  return %r : tensor<3xf32>
}
// RUN: %{run} --function=select --input=2xi32=3,1 | FileCheck %s --check-prefix=SELECT
// RUN: not %{run} --function=select --input=2xi32=3,4 2>&1 | FileCheck %s --check-prefix=CHOSEN
// SELECT: 3xf32=26,22,-1
// CHOSEN: tensor.extract: the index is out of bounds

// On whole tensors, and with two selects that are in different kernels.
func.func @where(%a: tensor<3xi32>, %b: tensor<3xi32>) -> (tensor<3xi32>, tensor<i32>) {
  %zero = arith.constant dense<0> : tensor<3xi32>
  %start = arith.constant dense<0> : tensor<i32>
  %q = arith.divsi %a, %b : tensor<3xi32>
  %valid = arith.cmpi ne, %b, %zero : tensor<3xi32>
  %r = arith.select %valid, %q, %a : tensor<3xi1>, tensor<3xi32>
  %terms = arith.select %valid, %q, %zero : tensor<3xi1>, tensor<3xi32>
  %sum = linalg.reduce { arith.addi } ins(%terms : tensor<3xi32>) outs(%start : tensor<i32>) dimensions = [0]
  return %r, %sum : tensor<3xi32>, tensor<i32>
}
// RUN: tospirv-run %t --function=where --input=3xi32=7,-7,9 --input=3xi32=2,0,-9 \
// RUN: | FileCheck %s --check-prefix=WHERE
// WHERE: 3xi32=3,-7,-1
// WHERE: i32=2

// `and` with false discards. So does a loop that reads one element ahead.
func.func @loops(%x: memref<?xf32>, %wanted: f32) -> (index, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %found = scf.while (%i = %c0) : (index) -> index {
    %inside = arith.cmpi slt, %i, %n : index
    %v = memref.load %x[%i] : memref<?xf32>
    %differs = arith.cmpf one, %v, %wanted : f32
    %more = arith.andi %inside, %differs : i1
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  %first = memref.load %x[%c0] : memref<?xf32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero, %v = %first) -> (f32, f32) {
    %j = arith.addi %i, %c1 : index
    %ahead = memref.load %x[%j] : memref<?xf32>
    %s = arith.addf %sum, %v : f32
    scf.yield %s, %ahead : f32, f32
  }
  return %found, %r#0 : index, f32
}
// RUN: %{run} --function=loops --input=f32=5 | FileCheck %s --check-prefix=LOOPS
// LOOPS: index=4
// LOOPS: f32=46

// Outside any loop: a float, an integer that the host needs, and a quotient of sizes.
func.func @scalars(%x: memref<4xf32>, %sizes: tensor<?xindex>, %i: index) -> (f32, tensor<?xf32>, f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %none = arith.constant -1.0 : f32
  %v = memref.load %x[%i] : memref<4xf32>
  %inside = arith.cmpi ult, %i, %c4 : index
  %w = arith.select %inside, %v, %none : f32

  %n = tensor.dim %sizes, %c0 : tensor<?xindex>
  %any = arith.cmpi ne, %n, %c0 : index
  %first = tensor.extract %sizes[%c0] : tensor<?xindex>
  %size = arith.select %any, %first, %c2 : index
  %filled = tensor.splat %none[%size] : tensor<?xf32>

  %share = arith.divui %c4, %n : index
  %word = arith.index_cast %share : index to i32
  %real = arith.sitofp %word : i32 to f32
  %mean = arith.select %any, %real, %none : f32
  return %w, %filled, %mean : f32, tensor<?xf32>, f32
}
// RUN: %{run} --function=scalars --input=0xindex= --input=index=4 | FileCheck %s --check-prefix=NONE
// RUN: %{run} --function=scalars --input=2xindex=3 --input=index=1 | FileCheck %s --check-prefix=SOME
// NONE: f32=-1
// NONE: 2xf32=-1,-1
// NONE: f32=-1
// SOME: f32=11
// SOME: 3xf32=-1,-1,-1
// SOME: f32=2

func.func @lanes(%a: memref<4xi32>, %b: memref<4xi32>) {
  scf.forall (%i) in (1) {
    %zero = arith.constant dense<0> : vector<4xi32>
    %x = vector.load %a[%i] : memref<4xi32>, vector<4xi32>
    %y = vector.load %b[%i] : memref<4xi32>, vector<4xi32>
    %r = arith.remui %x, %y : vector<4xi32>
    %valid = arith.cmpi ne, %y, %zero : vector<4xi32>
    %z = arith.select %valid, %r, %x : vector<4xi1>, vector<4xi32>
    vector.store %z, %a[%i] : memref<4xi32>, vector<4xi32>
  }
  return
}
// RUN: tospirv-run %t --function=lanes --input=4xi32=7,8,9,10 --input=4xi32=4,0,5,0 \
// RUN: | FileCheck %s --check-prefix=LANES
// LANES: 4xi32=3,8,4,10

// A loop that does not run accesses nothing, however far its addresses would be.
func.func @never(%x: memref<4xf32>, %from: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.forall (%i) in (4) {
    scf.for %j = %c0 to %n step %c1 {
      %at = arith.addi %from, %j : index
      %v = memref.load %x[%at] : memref<4xf32>
      memref.store %v, %x[%i] : memref<4xf32>
    }
  }
  return
}
// RUN: %{run} --function=never --input=index=500000000 --input=index=0 | FileCheck %s --check-prefix=NEVER
// NEVER: 4xf32=10,11,12,13

// The fourth lane is padding. It is divided by, carried by a loop, and left out by a mask.
func.func @padding(%x: memref<2x?xi32>, %sum: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %zeros = arith.constant dense<0> : vector<4xi32>
  %hundreds = arith.constant dense<100> : vector<4xi32>
  scf.forall (%n) in (1) {
    %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%s = %zeros) -> vector<4xi32> {
      %row = vector.transfer_read %x[%i, %c0], %zero : memref<2x?xi32>, vector<4xi32>
      %q = arith.divsi %hundreds, %row : vector<4xi32>
      %t = arith.addi %s, %q : vector<4xi32>
      scf.yield %t : vector<4xi32>
    }
    %width = memref.dim %x, %c1 : memref<2x?xi32>
    %mask = vector.create_mask %width : vector<4xi1>
    %all = vector.mask %mask { vector.multi_reduction <add>, %r, %zero [0] : vector<4xi32> to i32 }
      : vector<4xi1> -> i32
    memref.store %all, %sum[] : memref<i32>
  }
  return
}
// RUN: tospirv-run %t --function=padding --input=2x3xi32=1,2,4,5,10,20 --input=i32=0 \
// RUN: | FileCheck %s --check-prefix=PADDING
// RUN: not tospirv-run %t --function=padding --input=2x3xi32=1,2,0,5,10,20 --input=i32=0 2>&1 \
// RUN: | FileCheck %s --check-prefix=DIVIDED
// PADDING: i32=210
// DIVIDED: arith.divsi: division by zero

// One condition chooses a whole tensor.
func.func @whole(%a: tensor<2xi32>, %b: tensor<2xi32>, %valid: i1) -> tensor<2xi32> {
  %q = arith.divsi %a, %b : tensor<2xi32>
  %r = arith.select %valid, %q, %a : tensor<2xi32>
  return %r : tensor<2xi32>
}
// DEFINE: %{whole} = tospirv-run %t --function=whole --input=2xi32=7,8 --input=2xi32=0
// RUN: %{whole} --input=i1=0 | FileCheck %s --check-prefix=WHOLE
// RUN: not %{whole} --input=i1=1 2>&1 | FileCheck %s --check-prefix=DIVIDED
// WHOLE: 2xi32=7,8

// The quotient follows a reduction, and is discarded in a later kernel.
#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
func.func @after_a_sum(%x: tensor<2x2xi32>, %n: tensor<2xi32>) -> tensor<2x2xi32> {
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %zero = arith.constant 0 : i32
  %sum = linalg.reduce { arith.addi } ins(%x : tensor<2x2xi32>) outs(%zeros : tensor<2xi32>) dimensions = [1]
  %mean = arith.divsi %sum, %n : tensor<2xi32>
  %r = linalg.generic {indexing_maps = [#column, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%mean, %n : tensor<2xi32>, tensor<2xi32>) outs(%x : tensor<2x2xi32>) {
  ^bb0(%m: i32, %count: i32, %own: i32):
    %any = arith.cmpi ne, %count, %zero : i32
    %v = arith.select %any, %m, %own : i32
    linalg.yield %v : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
// RUN: tospirv-run %t --function=after_a_sum --input=2x2xi32=4,6,1,2 --input=2xi32=2,0 \
// RUN: | FileCheck %s --check-prefix=MEAN
// MEAN: 2x2xi32=5,6,5,2

// The host needs the position, but only the device can take the quotient through a float.
func.func @position(%x: tensor<4xi32>, %a: i32, %b: i32) -> tensor<4xi32> {
  %zero = arith.constant 0 : i32
  %quotient = arith.divsi %a, %b : i32
  %float = arith.sitofp %quotient : i32 to f32
  %floor = math.floor %float : f32
  %whole = arith.fptosi %floor : f32 to i32
  %any = arith.cmpi ne, %b, %zero : i32
  %chosen = arith.select %any, %whole, %zero : i32
  %at = arith.index_cast %chosen : i32 to index
  %r = tensor.insert %a into %x[%at] : tensor<4xi32>
  return %r : tensor<4xi32>
}
// RUN: tospirv-run %t --function=position --input=4xi32=1 --input=i32=6 --input=i32=0 \
// RUN: | FileCheck %s --check-prefix=AT-ZERO
// RUN: tospirv-run %t --function=position --input=4xi32=1 --input=i32=6 --input=i32=3 \
// RUN: | FileCheck %s --check-prefix=AT-TWO
// AT-ZERO: 4xi32=6,1,1,1
// AT-TWO: 4xi32=1,1,6,1

// Both the host and a kernel, which widens it, need the hash. Each discards its own.
func.func @twice(%x: tensor<4xf32>, %table: tensor<2xi32>, %at: index) -> tensor<4xf32> {
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : index
  %entry = tensor.extract %table[%at] : tensor<2xi32>
  %key = arith.index_cast %entry : i32 to index
  %hash = affine.apply affine_map<(d) -> (d * 1000003 mod 3)>(%key)
  %inside = arith.cmpi ult, %at, %c2 : index
  %position = arith.select %inside, %hash, %one : index
  %integer = arith.index_cast %position : index to i64
  %value = arith.sitofp %integer : i64 to f32
  %r = tensor.insert %value into %x[%position] : tensor<4xf32>
  return %r : tensor<4xf32>
}
// RUN: tospirv-run %t --function=twice --input=4xf32=9 --input=2xi32=2,3 --input=index=5 \
// RUN: | FileCheck %s --check-prefix=TWICE
// TWICE: 4xf32=9,1,9,9
