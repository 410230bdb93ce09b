// Sums over the middle axis.
//
// INPUT: 24x700x200xf32 uniform 0 1
// FLOPS: 3360000
// BYTES: 13459200
func.func @main(
    %x: tensor<24x700x200xf32>) -> tensor<24x200xf32> {
  %c0 = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<24x200xf32>
  %1 = linalg.fill ins(%c0 : f32) outs(%0 : tensor<24x200xf32>) -> tensor<24x200xf32>
  %2 = linalg.reduce { arith.addf }
      ins(%x : tensor<24x700x200xf32>)
      outs(%1 : tensor<24x200xf32>) dimensions = [1]
  return %2 : tensor<24x200xf32>
}
