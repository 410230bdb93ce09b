// Ops whose operands all fit in 32 bits, but whose results depend on the width of index: unsigned ones
// on negative numbers, wide shifts, counts of bits, and a loop whose last step passes 2^31.
// INPUT: 6xindex values -1 -7 5 2147483647 -2147483648 1073741824
#in = affine_map<(i) -> (i)>
func.func @main(%x: tensor<6xindex>) -> (tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c40 = arith.constant 40 : index
  %minus = arith.constant -1 : index
  %step = arith.constant 1000000000 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %e = tensor.empty() : tensor<6xi64>
  %r:7 = linalg.generic {indexing_maps = [#in, #in, #in, #in, #in, #in, #in, #in], iterator_types = ["parallel"]}
      ins(%x : tensor<6xindex>)
      outs(%e, %e, %e, %e, %e, %e, %e : tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>) {
  ^bb0(%v: index, %o0: i64, %o1: i64, %o2: i64, %o3: i64, %o4: i64, %o5: i64, %o6: i64):
    %rem = arith.remui %v, %c10 : index
    %shifted = arith.shrui %v, %c40 : index
    %negated = arith.divsi %v, %minus : index
    %zeros = math.ctlz %v : index
    %low, %high = arith.mului_extended %v, %v : index
    %trips = scf.for %i = %c0 to %v step %step iter_args(%n = %zero) -> i64 {
      %m = arith.addi %n, %one : i64
      scf.yield %m : i64
    }
    %0 = arith.index_cast %rem : index to i64
    %1 = arith.index_cast %shifted : index to i64
    %2 = arith.index_cast %negated : index to i64
    %3 = arith.index_cast %zeros : index to i64
    %4 = arith.index_cast %high : index to i64
    %5 = arith.index_castui %v : index to i64
    linalg.yield %0, %1, %2, %3, %4, %5, %trips : i64, i64, i64, i64, i64, i64, i64
  } -> (tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6
    : tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>, tensor<6xi64>
}
