// C + A * B, before any scheduling. docs/from-linalg.md takes it to Vulkan.
func.func @main(%a: tensor<64x128xf32>, %b: tensor<128x96xf32>, %c: tensor<64x96xf32>)
    -> tensor<64x96xf32> {
  %result = linalg.matmul ins(%a, %b : tensor<64x128xf32>, tensor<128x96xf32>)
                          outs(%c : tensor<64x96xf32>) -> tensor<64x96xf32>
  return %result : tensor<64x96xf32>
}
