// Scalar arguments and results of each type but double precision, changed and unchanged.
// INPUT: i1 values 1
// INPUT: i8 values -128
// INPUT: i16 values -30000
// INPUT: i32 values 2000000000
// INPUT: i64 values -9000000000000
// INPUT: index values 77
// INPUT: f16 values 1.5
// INPUT: f32 values -0.25
func.func @main(%b: i1, %p: i8, %q: i16, %r: i32, %s: i64, %i: index, %h: f16, %f: f32)
    -> (i1, i8, i16, i32, i64, index, f16, f32, i64, f16, f32) {
  %zero = arith.constant 0.0 : f32
  %one_i8 = arith.constant 1 : i8
  %half = arith.constant 0.5 : f32
  %less = arith.cmpf olt, %f, %zero : f32
  %b2 = arith.andi %b, %less : i1
  %p2 = arith.subi %p, %one_i8 : i8
  %q2 = arith.muli %q, %q : i16
  %r2 = arith.addi %r, %r : i32
  %wide = arith.extui %p : i8 to i64
  %s2 = arith.muli %s, %wide : i64
  %i2 = arith.muli %i, %i : index
  %h2 = arith.mulf %h, %h : f16
  %real = arith.sitofp %s2 : i64 to f32
  %f2 = arith.mulf %f, %real : f32
  return %b2, %p2, %q2, %r2, %s2, %i2, %h2, %f2, %s, %h, %half : i1, i8, i16, i32, i64, index, f16, f32, i64, f16, f32
}
