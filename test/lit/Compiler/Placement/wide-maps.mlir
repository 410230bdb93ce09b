// A kernel's indices have 32 bits, but what an indexing map divides, or divides by, may have more.

// RUN: tospirv-run %s --function=main --input=4xf32=1,2,3,4 | FileCheck %s
// CHECK: 4xf32=1,2,3,4
// CHECK: 4xf32=1,1,1,1
// CHECK: 4xf32=1,2,2,2

!t = tensor<4xf32>
#id = affine_map<(i) -> (i)>
#mod = affine_map<(i) -> (i mod 4294967296)>
#floor = affine_map<(i) -> (i floordiv 2147483648)>
#ceil = affine_map<(i) -> (i ceildiv 4294967296)>
func.func @main(%x: !t) -> (!t, !t, !t) {
  %empty = tensor.empty() : !t
  %r:3 = linalg.generic {indexing_maps = [#mod, #floor, #ceil, #id, #id, #id], iterator_types = ["parallel"]}
      ins(%x, %x, %x : !t, !t, !t) outs(%empty, %empty, %empty : !t, !t, !t) {
  ^bb0(%a: f32, %b: f32, %c: f32, %out0: f32, %out1: f32, %out2: f32):
    linalg.yield %a, %b, %c : f32, f32, f32
  } -> (!t, !t, !t)
  return %r#0, %r#1, %r#2 : !t, !t, !t
}

// RUN: tospirv-run %s --function=dividends --input=5xf32=1,2,3,4,5 | FileCheck %s --check-prefix=DIVIDEND
// DIVIDEND: 4xf32=1,2,3,4
// DIVIDEND: 4xf32=1,3,5,2
#wraps = affine_map<(i) -> ((i * 2000000011) mod 5)>
#wide = affine_map<(i) -> ((i * 4294967297) mod 5)>
func.func @dividends(%x: tensor<5xf32>) -> (!t, !t) {
  %empty = tensor.empty() : !t
  %r:2 = linalg.generic {indexing_maps = [#wraps, #wide, #id, #id], iterator_types = ["parallel"]}
      ins(%x, %x : tensor<5xf32>, tensor<5xf32>) outs(%empty, %empty : !t, !t) {
  ^bb0(%a: f32, %b: f32, %out0: f32, %out1: f32):
    linalg.yield %a, %b : f32, f32
  } -> (!t, !t)
  return %r#0, %r#1 : !t, !t
}
