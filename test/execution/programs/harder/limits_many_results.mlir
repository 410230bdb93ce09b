// One kernel has more results than the least target has bindings.
// INPUT: 5x9xf32 uniform -1 1
// INPUT: 9xf32 uniform -1 1
// INPUT: 5xf32 uniform -1 1
func.func @main(%x: tensor<5x9xf32>, %v: tensor<9xf32>, %start: tensor<5xf32>)
    -> (tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>) {
  %r0 = linalg.matvec
      ins(%x, %v : tensor<5x9xf32>, tensor<9xf32>)
      outs(%start : tensor<5xf32>) -> tensor<5xf32>
  %r1 = math.cos %r0 : tensor<5xf32>
  %r2 = math.exp %r1 : tensor<5xf32>
  %r3 = math.cos %r2 : tensor<5xf32>
  %r4 = math.exp %r3 : tensor<5xf32>
  %r5 = math.cos %r4 : tensor<5xf32>
  %r6 = math.exp %r5 : tensor<5xf32>
  %r7 = math.cos %r6 : tensor<5xf32>
  %r8 = math.exp %r7 : tensor<5xf32>
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8 : tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>
}
