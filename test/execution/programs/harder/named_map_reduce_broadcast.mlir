// linalg.map, a variadic linalg.reduce, broadcast, a converting copy, elementwise kinds and random
// fills.
// INPUT: 4x5x6xf32 uniform -1 1
// INPUT: 4x5x6xi8 ints -100 100
// INPUT: 5xf32 uniform -1 1
func.func @main(%x: tensor<4x5x6xf32>, %k: tensor<4x5x6xi8>, %v: tensor<5xf32>)
    -> (tensor<5xf32>, tensor<4x5x6xf32>, tensor<3x7xf32>) {
  %zero_f64 = arith.constant 0.0 : f64
  %one_f64 = arith.constant 1.0 : f64
  %one_i32 = arith.constant 1 : i32
  %wide = linalg.copy {cast = #linalg.type_fn<cast_unsigned>}
      ins(%k : tensor<4x5x6xi8>)
      outs(%x : tensor<4x5x6xf32>) -> tensor<4x5x6xf32>
  %mapped = linalg.map { arith.mulf } ins(%x, %wide : tensor<4x5x6xf32>, tensor<4x5x6xf32>) outs(%x : tensor<4x5x6xf32>)
  %r:2 = linalg.reduce ins(%mapped, %x : tensor<4x5x6xf32>, tensor<4x5x6xf32>) outs(%v, %v : tensor<5xf32>, tensor<5xf32>) dimensions = [0, 2]
    (%a: f32, %b: f32, %sum: f32, %top: f32) {
      %s = arith.addf %a, %sum : f32
      %t = arith.maximumf %b, %top : f32
      linalg.yield %s, %t : f32, f32
    }
  %spread = linalg.broadcast
      ins(%r#1 : tensor<5xf32>)
      outs(%x : tensor<4x5x6xf32>) dimensions = [0, 2]
  %less = linalg.elementwise kind=#linalg.elementwise_kind<sub>
      ins(%spread, %x : tensor<4x5x6xf32>, tensor<4x5x6xf32>)
      outs(%x : tensor<4x5x6xf32>) -> tensor<4x5x6xf32>
  %e = tensor.empty() : tensor<3x7xf32>
  %noise = linalg.fill_rng_2d
      ins(%zero_f64, %one_f64, %one_i32 : f64, f64, i32)
      outs(%e : tensor<3x7xf32>) -> tensor<3x7xf32>
  return %r#0, %less, %noise : tensor<5xf32>, tensor<4x5x6xf32>, tensor<3x7xf32>
}
