// Each result is one that a folder or a pattern of upstream changes. The reference would meet those
// too, so it has the right values as constants.
// INPUT: 4xf32 values 1 2 3 4
// INPUT: 2x2xf32 values 1 2 3 4
// INPUT: 2x2xf32 values 5 6 7 8
// REFERENCE: reference
#diagonal = affine_map<(i) -> (i, i)>
func.func @main(%x: tensor<4xf32>, %a: tensor<2x2xf32>, %b: tensor<2x2xf32>)
    -> (tensor<4xf32>, tensor<2x2xf32>, tensor<3xf32>, i32) {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index

  // A pad that keeps the shape may still shift the elements.
  %shifted = tensor.pad %x low[1] high[-1] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<4xf32> to tensor<4xf32>

  // A copy with equal maps need not copy everything.
  %copied = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
      ins(%a : tensor<2x2xf32>) outs(%b : tensor<2x2xf32>) {
  ^bb0(%v: f32, %o: f32):
    linalg.yield %v : f32
  } -> tensor<2x2xf32>

  // (z - w) + w rounds, the logarithm has its angle in (-pi, pi], and atan2(0, 0) is 0.
  %one = tensor.extract %x[%c0] : tensor<4xf32>
  %four = tensor.extract %x[%c3] : tensor<4xf32>
  %z = complex.create %one, %four : complex<f32>
  %w = complex.constant [1.0e10 : f32, 0.0 : f32] : complex<f32>
  %less = complex.sub %z, %w : complex<f32>
  %again = complex.add %less, %w : complex<f32>
  %lost = complex.re %again : complex<f32>
  %exp = complex.exp %z : complex<f32>
  %log = complex.log %exp : complex<f32>
  %angle = complex.im %log : complex<f32>
  %origin = math.atan2 %zero, %zero : f32
  %scalars = tensor.from_elements %lost, %angle, %origin : tensor<3xf32>

  // The distance between these bounds does not fit in their type.
  %from = arith.constant -100 : i8
  %to = arith.constant 100 : i8
  %step = arith.constant 1 : i8
  %start = arith.constant 0 : i32
  %next = arith.constant 1 : i32
  %trips = scf.for %i = %from to %to step %step iter_args(%n = %start) -> i32 : i8 {
    %m = arith.addi %n, %next : i32
    scf.yield %m : i32
  }
  return %shifted, %copied, %scalars, %trips : tensor<4xf32>, tensor<2x2xf32>, tensor<3xf32>, i32
}
func.func private @reference(%x: tensor<4xf32>, %a: tensor<2x2xf32>, %b: tensor<2x2xf32>)
    -> (tensor<4xf32>, tensor<2x2xf32>, tensor<3xf32>, i32) {
  %shifted = arith.constant dense<[0.0, 1.0, 2.0, 3.0]> : tensor<4xf32>
  %copied = arith.constant dense<[[1.0, 6.0], [7.0, 4.0]]> : tensor<2x2xf32>
  %scalars = arith.constant dense<[0.0, -2.2831853, 0.0]> : tensor<3xf32>
  %trips = arith.constant 200 : i32
  return %shifted, %copied, %scalars, %trips : tensor<4xf32>, tensor<2x2xf32>, tensor<3xf32>, i32
}
