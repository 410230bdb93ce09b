// Indices beyond 32 bits that loops carry and count with, that branches give, that come from the host,
// that cross from one kernel to the next, and that are in vectors.
// INPUT: 8xi64 values 0
// INPUT: index values 100000
// INPUT: 4xi64 values 3 4294967299 -4294967293 8589934592
func.func @main(%out: memref<8xi64>, %n: index, %keys: memref<4xi64>) -> (i64, i64, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c33 = arith.constant 33 : index
  %square = arith.muli %n, %n : index

  %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%partial = %square) -> index {
    %key = memref.load %keys[%i] : memref<4xi64>
    %k = arith.index_cast %key : i64 to index
    %small = arith.cmpi ult, %k, %c4 : index
    %picked = scf.if %small -> index {
      scf.yield %square : index
    } else {
      %high = arith.shrui %k, %c33 : index
      scf.yield %high : index
    }
    %word = arith.index_cast %picked : index to i64
    memref.store %word, %out[%i] : memref<8xi64>
    %next = arith.addi %partial, %picked : index
    scf.yield %next : index
  }

  %end = arith.addi %square, %c4 : index
  %total = scf.parallel (%i) = (%square) to (%end) step (%c1) init (%c0) -> index {
    %at = arith.subi %i, %square : index
    %slot = arith.addi %at, %c4 : index
    %lanes = vector.step : vector<4xindex>
    %all = vector.broadcast %i : index to vector<4xindex>
    %products = arith.muli %lanes, %all : vector<4xindex>
    %folded = vector.reduction <add>, %products : vector<4xindex> into index
    %third = arith.divui %folded, %c3 : index
    %word = arith.index_castui %third : index to i64
    memref.store %word, %out[%slot] : memref<8xi64>
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %s = arith.addi %a, %b : index
      scf.reduce.return %s : index
    }
  }

  %steps:2 = scf.while (%v = %sum, %count = %c0) : (index, index) -> (index, index) {
    %first = memref.load %keys[%c0] : memref<4xi64>
    %limit = arith.index_cast %first : i64 to index
    %more = arith.cmpi ugt, %v, %limit : index
    scf.condition(%more) %v, %count : index, index
  } do {
  ^bb0(%v: index, %count: index):
    %less = arith.divsi %v, %c3 : index
    %next = arith.addi %count, %c1 : index
    scf.yield %less, %next : index, index
  }
  %a = arith.index_cast %sum : index to i64
  %b = arith.index_cast %total : index to i64
  %c = arith.index_cast %steps#1 : index to i64
  return %a, %b, %c : i64, i64, i64
}
