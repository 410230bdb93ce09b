// What stock code generation leaves inside a kernel runs there, with its bounds checked.

// RUN: tospirv-compile %s -o %t

// A Linalg op on a view that reaches past its array.
// DEFINE: %{sum} = tospirv-run %t --function=sum --input=4xf32=1,2,3,4 --input=f32=10
// RUN: %{sum} --input=3 | grep -x f32=16
// RUN: not %{sum} --input=5 2>&1 | grep 'memref.subview: the index is out of bounds'
func.func @sum(%x: memref<4xf32>, %total: memref<f32>, %n: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %part = memref.subview %x[0] [%n] [1] : memref<4xf32> to memref<?xf32, strided<[1]>>
    linalg.reduce { arith.addf } ins(%part : memref<?xf32, strided<[1]>>) outs(%total : memref<f32>) dimensions = [0]
    gpu.terminator
  }
  return
}

// A softmax into memory whose size only an affine division bounds.
// RUN: tospirv-run %t --function=softmax --input=8xf32=7 --input=3 | grep -x 8xf32=0.5,0.5,7,7,7,7,7,7
func.func @softmax(%x: memref<8xf32>, %n: i32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %rest = arith.index_cast %n : i32 to index
    %tile = affine.min affine_map<(n) -> (n, 16)>(%rest)
    %size = affine.apply affine_map<(n) -> (n ceildiv 2)>(%tile)
    %part = memref.subview %x[0] [%size] [1] : memref<8xf32> to memref<?xf32, strided<[1]>>
    %temporary = memref.alloc(%size) : memref<?xf32>
    linalg.softmax dimension(0) ins(%part : memref<?xf32, strided<[1]>>) outs(%temporary : memref<?xf32>)
    memref.copy %temporary, %part : memref<?xf32> to memref<?xf32, strided<[1]>>
    gpu.terminator
  }
  return
}

// A transfer that has been lowered to a loop over its rows.
// RUN: tospirv-run %t --function=rows --input=2x3xf32=1,2,3,4,5,6 | grep -x 2x3xf32=-4,-5,-6,-1,-2,-3
func.func @rows(%x: memref<2x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.forall (%once) in (1) {
    %buffer = memref.alloca() : memref<vector<2x3xf32>>
    %rows = vector.type_cast %buffer : memref<vector<2x3xf32>> to memref<2xvector<3xf32>>
    scf.for %i = %c0 to %c2 step %c1 {
      %row = vector.load %x[%i, %c0] : memref<2x3xf32>, vector<3xf32>
      %j = arith.subi %c1, %i : index
      memref.store %row, %rows[%j] : memref<2xvector<3xf32>>
    }
    %all = memref.load %buffer[] : memref<vector<2x3xf32>>
    %negated = arith.negf %all : vector<2x3xf32>
    vector.store %negated, %x[%c0, %c0] : memref<2x3xf32>, vector<2x3xf32>
  }
  return
}

// A tile that is promoted but not mapped. Its invocations reverse it through workgroup memory, so
// they need a barrier, and one alone increments the last element.
// RUN: tospirv-run %t --function=promoted --input=2x40xi32=0 --output=%t.npy
// RUN: %python -c "import numpy; assert (numpy.load('%t.npy') == [*range(39, 0, -1), 1]).all()"
!shared = memref<40xi32, #gpu.address_space<workgroup>>
func.func @promoted(%x: memref<2x40xi32>) {
  %c39 = arith.constant 39 : index
  %one = arith.constant 1 : i32
  scf.forall (%row) in (2) {
    %tile = memref.alloc() : !shared
    scf.forall (%i) in (40) {
      %number = arith.index_cast %i : index to i32
      memref.store %number, %tile[%i] : !shared
    } {mapping = [#gpu.thread<x>]}
    scf.forall (%i) in (40) {
      %j = arith.subi %c39, %i : index
      %number = memref.load %tile[%j] : !shared
      memref.store %number, %x[%row, %i] : memref<2x40xi32>
    } {mapping = [#gpu.thread<x>]}
    %last = memref.load %x[%row, %c39] : memref<2x40xi32>
    %next = arith.addi %last, %one : i32
    memref.store %next, %x[%row, %c39] : memref<2x40xi32>
    memref.dealloc %tile : !shared
  } {mapping = [#gpu.block<x>]}
  return
}
