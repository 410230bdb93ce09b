// The contents of a gpu.module with something for every phase: views, memory that a call, a select
// and a branch hand on, vectors that are cut, and types that a minimal target lacks.
memref.global "private" constant @primes : memref<4xi32> = dense<[3, 5, 7, 11]>

func.func @scale(%v: vector<2x6xf32>, %by: f16, %n: i64) -> (vector<2x6xf32>, i64) {
  %wide = arith.extf %by : f16 to f32
  %factor = vector.broadcast %wide : f32 to vector<2x6xf32>
  %scaled = arith.mulf %v, %factor : vector<2x6xf32>
  %square = arith.muli %n, %n : i64
  return %scaled, %square : vector<2x6xf32>, i64
}

func.func @first_or_zero(%row: memref<12xf32, strided<[1], offset: ?>>, %takes: i1) -> f32 {
  %c0 = index.constant 0
  %zero = arith.constant 0.0 : f32
  cf.cond_br %takes, ^load(%c0 : index), ^end(%zero : f32)
^load(%at: index):
  %first = memref.load %row[%at] : memref<12xf32, strided<[1], offset: ?>>
  cf.br ^end(%first : f32)
^end(%result: f32):
  return %result : f32
}

gpu.func @main(%rows: memref<64x12xf32>, %halves: memref<64x4xf16>, %longs: memref<64xi64>,
               %counts: memref<4xi8>, %sums: memref<64xf32>)
    workgroup(%shared: memref<64xf16, #gpu.address_space<workgroup>>) kernel
    attributes {known_block_size = array<i32: 64, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1 : i8
  %i = gpu.thread_id x
  %mirror = affine.apply affine_map<()[i] -> (63 - i)>()[%i]
  %lane = index.remu %i, %c4
  %low = index.cmp ult(%lane, %c1)

  %four = vector.load %halves[%i, %c0] : memref<64x4xf16>, vector<4xf16>
  %floats = arith.extf %four : vector<4xf16> to vector<4xf32>
  %squares = arith.mulf %floats, %floats : vector<4xf32>
  %length = vector.reduction <add>, %squares : vector<4xf32> into f32
  %own = memref.load %halves[%i, %lane] : memref<64x4xf16>
  %size = math.absf %own : f16
  memref.store %size, %shared[%i] : memref<64xf16, #gpu.address_space<workgroup>>
  gpu.barrier
  %by = memref.load %shared[%mirror] : memref<64xf16, #gpu.address_space<workgroup>>

  %row = memref.subview %rows[%i, 0] [1, 12] [1, 1]
      : memref<64x12xf32> to memref<12xf32, strided<[1], offset: ?>>
  %first = func.call @first_or_zero(%row, %low) : (memref<12xf32, strided<[1], offset: ?>>, i1) -> f32
  %flat = vector.transfer_read %row[%c0], %zero : memref<12xf32, strided<[1], offset: ?>>, vector<12xf32>
  %block = vector.shape_cast %flat : vector<12xf32> to vector<2x6xf32>
  %long = memref.load %longs[%i] : memref<64xi64>
  %after:2 = scf.for %j = %c0 to %lane step %c1 iter_args(%v = %block, %n = %long) -> (vector<2x6xf32>, i64) {
    %next:2 = func.call @scale(%v, %by, %n) : (vector<2x6xf32>, f16, i64) -> (vector<2x6xf32>, i64)
    scf.yield %next#0, %next#1 : vector<2x6xf32>, i64
  }
  %sizes = math.absf %after#0 : vector<2x6xf32>
  %line = vector.shape_cast %sizes : vector<2x6xf32> to vector<12xf32>
  vector.transfer_write %line, %row[%c0] : vector<12xf32>, memref<12xf32, strided<[1], offset: ?>>
  memref.store %after#1, %longs[%i] : memref<64xi64>
  %count = memref.atomic_rmw addi %one, %counts[%lane] : (i8, memref<4xi8>) -> i8

  // An allocation whose size only arith.minui bounds, and memory that is chosen at run time.
  %beyond = arith.addi %lane, %c1 : index
  %bounded = arith.minui %beyond, %c4 : index
  %scratch = memref.alloca(%bounded) : memref<?xf32>
  %spare = memref.alloca(%bounded) : memref<?xf32>
  memref.store %length, %scratch[%lane] : memref<?xf32>
  memref.store %zero, %spare[%lane] : memref<?xf32>
  %chosen = arith.select %low, %spare, %scratch : memref<?xf32>
  %kept = memref.load %chosen[%lane] : memref<?xf32>

  %primes = memref.get_global @primes : memref<4xi32>
  %start = arith.addf %kept, %first : f32
  %total = affine.for %k = 0 to 4 iter_args(%sum = %start) -> f32 {
    %prime = affine.load %primes[3 - %k] : memref<4xi32>
    %term = arith.sitofp %prime : i32 to f32
    %more = math.fma %sum, %zero, %term : f32
    %both = arith.addf %sum, %more : f32
    affine.yield %both : f32
  }
  %nothing = ub.poison : f32
  %stored = scf.if %low -> f32 {
    scf.yield %nothing : f32
  } else {
    scf.yield %total : f32
  }
  %result = arith.select %low, %total, %stored : f32
  memref.store %result, %sums[%i] : memref<64xf32>
  gpu.return
}
