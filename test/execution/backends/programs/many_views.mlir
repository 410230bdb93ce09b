// More arrays than OpenGL has storage blocks, so that several share a binding. OpenGL counts each
// type as which a kernel sees that binding, for the inputs and for the results.
//
// INPUT: 6xf32 ints -9 9
// INPUT: 6xf32 ints -9 9
// INPUT: 6xf64 ints -9 9
// INPUT: 6xi32 ints -9 9
// INPUT: 6xf16 ints -9 9
// INPUT: 6xi8 ints -9 9
// INPUT: 6xf32 ints -9 9
// INPUT: 6xf64 ints -9 9
// INPUT: 6xi64 ints -9 9
// INPUT: 6xf32 ints -9 9
// INPUT: 6xi16 ints -9 9
// INPUT: 6xf32 ints -9 9
// TOLERANCE: exact
#each = affine_map<(i) -> (i)>
func.func @main(%a0: tensor<6xf32>, %a1: tensor<6xf32>, %a2: tensor<6xf64>, %a3: tensor<6xi32>,
    %a4: tensor<6xf16>, %a5: tensor<6xi8>, %a6: tensor<6xf32>, %a7: tensor<6xf64>,
    %a8: tensor<6xi64>, %a9: tensor<6xf32>, %a10: tensor<6xi16>, %a11: tensor<6xf32>)
    -> (tensor<6xf64>, tensor<6xf32>, tensor<6xi8>) {
  %e0 = tensor.empty() : tensor<6xf64>
  %e1 = tensor.empty() : tensor<6xf32>
  %e2 = tensor.empty() : tensor<6xi8>
  %r:3 = linalg.generic {iterator_types = ["parallel"], indexing_maps = [#each, #each, #each, #each,
      #each, #each, #each, #each, #each, #each, #each, #each, #each, #each, #each]}
      ins(%a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11 : tensor<6xf32>,
          tensor<6xf32>, tensor<6xf64>, tensor<6xi32>, tensor<6xf16>, tensor<6xi8>, tensor<6xf32>,
          tensor<6xf64>, tensor<6xi64>, tensor<6xf32>, tensor<6xi16>, tensor<6xf32>)
      outs(%e0, %e1, %e2 : tensor<6xf64>, tensor<6xf32>, tensor<6xi8>) {
  ^bb0(%x0: f32, %x1: f32, %x2: f64, %x3: i32, %x4: f16, %x5: i8, %x6: f32, %x7: f64, %x8: i64,
       %x9: f32, %x10: i16, %x11: f32, %o0: f64, %o1: f32, %o2: i8):
    %two = arith.constant 2.0 : f64
    %w0 = arith.extf %x0 : f32 to f64
    %w1 = arith.extf %x1 : f32 to f64
    %s1 = math.fma %w0, %two, %w1 : f64
    %s2 = math.fma %s1, %two, %x2 : f64
    %w3 = arith.sitofp %x3 : i32 to f64
    %s3 = math.fma %s2, %two, %w3 : f64
    %w4 = arith.extf %x4 : f16 to f64
    %s4 = math.fma %s3, %two, %w4 : f64
    %w5 = arith.sitofp %x5 : i8 to f64
    %s5 = math.fma %s4, %two, %w5 : f64
    %w6 = arith.extf %x6 : f32 to f64
    %s6 = math.fma %s5, %two, %w6 : f64
    %s7 = math.fma %s6, %two, %x7 : f64
    %w8 = arith.sitofp %x8 : i64 to f64
    %s8 = math.fma %s7, %two, %w8 : f64
    %w9 = arith.extf %x9 : f32 to f64
    %s9 = math.fma %s8, %two, %w9 : f64
    %w10 = arith.sitofp %x10 : i16 to f64
    %s10 = math.fma %s9, %two, %w10 : f64
    %w11 = arith.extf %x11 : f32 to f64
    %s11 = math.fma %s10, %two, %w11 : f64
    %single = arith.truncf %s11 : f64 to f32
    %whole = arith.fptosi %s11 : f64 to i32
    %byte = arith.trunci %whole : i32 to i8
    linalg.yield %s11, %single, %byte : f64, f32, i8
  } -> (tensor<6xf64>, tensor<6xf32>, tensor<6xi8>)
  return %r#0, %r#1, %r#2 : tensor<6xf64>, tensor<6xf32>, tensor<6xi8>
}
