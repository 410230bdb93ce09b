// An f64 scalar is carried through a while loop that its own value ends.
// INPUT: f64 values 1234.5
func.func @main(%x: f64) -> (f64, f64) {
  %half_f64 = arith.constant 0.5 : f64
  %small = arith.constant 1.0e-9 : f64
  %r:2 = scf.while (%guess = %x, %all = %x) : (f64, f64) -> (f64, f64) {
    %square = arith.mulf %guess, %guess : f64
    %error = arith.subf %square, %x : f64
    %more = arith.cmpf ogt, %error, %small : f64
    scf.condition(%more) %guess, %all : f64, f64
  } do {
  ^bb0(%guess: f64, %all: f64):
    %other = arith.divf %x, %guess : f64
    %sum = arith.addf %guess, %other : f64
    %next = arith.mulf %sum, %half_f64 : f64
    %total = arith.addf %all, %next : f64
    scf.yield %next, %total : f64, f64
  }
  return %r#0, %r#1 : f64, f64
}
