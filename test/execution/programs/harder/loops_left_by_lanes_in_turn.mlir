// Neighbouring invocations leave a loop at different times, and then use what it has loaded.
// SwiftShader goes on computing the loop for those that have left, with zero for each load.
//
// INPUT: 24xi32 ints 1 24
// EXPECT: np.cumsum(x, dtype=np.int32)[x - 1]
// EXPECT: x[x - 1] + x[0]
// EXPECT: np.arange(64, dtype=np.int32) * 3 + 1

func.func @main(%x: tensor<24xi32>) -> (tensor<24xi32>, tensor<24xi32>, memref<64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %empty = tensor.empty() : tensor<24xi32>

  // A result comes straight from a load.
  %sums = linalg.map ins(%x : tensor<24xi32>) outs(%empty : tensor<24xi32>) (%n: i32, %out: i32) {
    %count = arith.index_cast %n : i32 to index
    %end:2 = scf.while (%i = %c0, %sum = %zero) : (index, i32) -> (index, i32) {
      %term = tensor.extract %x[%i] : tensor<24xi32>
      %next_sum = arith.addi %sum, %term : i32
      %next = arith.addi %i, %c1 : index
      %goes_on = arith.cmpi slt, %next, %count : index
      scf.condition(%goes_on) %next, %next_sum : index, i32
    } do {
    ^bb0(%i: index, %sum: i32):
      scf.yield %i, %sum : index, i32
    }
    linalg.yield %end#1 : i32
  }

  // One result is a carried value, and one is from outside. The load after the loop repeats one
  // in it, so a driver may merge the two.
  %lasts = linalg.map ins(%x : tensor<24xi32>) outs(%empty : tensor<24xi32>) (%n: i32, %out: i32) {
    %end:2 = scf.while (%i = %c0) : (index) -> (index, index) {
      %first = tensor.extract %x[%c0] : tensor<24xi32>
      %number = arith.index_cast %i : index to i32
      %is_positive = arith.minsi %first, %one : i32
      %done = arith.addi %number, %is_positive : i32
      %goes_on = arith.cmpi slt, %done, %n : i32
      scf.condition(%goes_on) %i, %c1 : index, index
    } do {
    ^bb0(%i: index, %step: index):
      %next = arith.addi %i, %step : index
      scf.yield %next : index
    }
    %last = tensor.extract %x[%end#0] : tensor<24xi32>
    %first = tensor.extract %x[%c0] : tensor<24xi32>
    %both = arith.addi %last, %first : i32
    linalg.yield %both : i32
  }

  // A compare-and-exchange loop gives each invocation another ticket, which says where it writes.
  %c64 = arith.constant 64 : index
  %counter = memref.alloc() : memref<1xi32>
  %written = memref.alloc() : memref<64xi32>
  linalg.fill ins(%zero : i32) outs(%counter : memref<1xi32>)
  linalg.fill ins(%zero : i32) outs(%written : memref<64xi32>)
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %ticket = memref.generic_atomic_rmw %counter[%c0] : memref<1xi32> {
    ^bb0(%old: i32):
      %new = arith.addi %old, %one : i32
      memref.atomic_yield %new : i32
    }
    %place = arith.index_cast %ticket : i32 to index
    %triple = arith.muli %ticket, %three : i32
    %value = arith.addi %triple, %one : i32
    memref.store %value, %written[%place] : memref<64xi32>
    gpu.terminator
  }
  return %sums, %lasts, %written : tensor<24xi32>, tensor<24xi32>, memref<64xi32>
}
