// One kernel needs more sizes than push constants hold.
// INPUT: 3x2x2x2x3x2xf32 uniform -1 1
// INPUT: 2x3x2x2x2x3xf32 uniform -1 1
// INPUT: 3x3x2x2x3x3xf32 uniform -1 1
// INPUT: 2x2x3x2x2x2xf32 uniform -1 1
// INPUT: 3x2x3x2x3x2xf32 uniform -1 1
// INPUT: 2x3x3x2x2x3xf32 uniform -1 1
// INPUT: 3x3x3x2x3x3xf32 uniform -1 1
// INPUT: 2x2x2x3x2x2xf32 uniform -1 1
// INPUT: 3x2x2x3x3x2xf32 uniform -1 1
func.func @main(%x0: tensor<?x?x?x?x?x?xf32>, %x1: tensor<?x?x?x?x?x?xf32>,
                %x2: tensor<?x?x?x?x?x?xf32>, %x3: tensor<?x?x?x?x?x?xf32>,
                %x4: tensor<?x?x?x?x?x?xf32>, %x5: tensor<?x?x?x?x?x?xf32>,
                %x6: tensor<?x?x?x?x?x?xf32>, %x7: tensor<?x?x?x?x?x?xf32>,
                %x8: tensor<?x?x?x?x?x?xf32>)
    -> tensor<2x2x2x2xf32> {
  %p0 = tensor.extract_slice %x0[0, 1, 0, 0, 0, 0] [2, 1, 1, 2, 2, 2] [1, 1, 1, 1, 1, 1] : tensor<?x?x?x?x?x?xf32> to tensor<2x2x2x2xf32>
  %p1 = tensor.extract_slice %x1[0, 1, 0, 0, 0, 0] [2, 1, 1, 2, 2, 2] [1, 1, 1, 1, 1, 1] : tensor<?x?x?x?x?x?xf32> to tensor<2x2x2x2xf32>
  %p2 = tensor.extract_slice %x2[0, 1, 0, 0, 0, 0] [2, 1, 1, 2, 2, 2] [1, 1, 1, 1, 1, 1] : tensor<?x?x?x?x?x?xf32> to tensor<2x2x2x2xf32>
  %p3 = tensor.extract_slice %x3[0, 1, 0, 0, 0, 0] [2, 1, 1, 2, 2, 2] [1, 1, 1, 1, 1, 1] : tensor<?x?x?x?x?x?xf32> to tensor<2x2x2x2xf32>
  %p4 = tensor.extract_slice %x4[0, 1, 0, 0, 0, 0] [2, 1, 1, 2, 2, 2] [1, 1, 1, 1, 1, 1] : tensor<?x?x?x?x?x?xf32> to tensor<2x2x2x2xf32>
  %p5 = tensor.extract_slice %x5[0, 1, 0, 0, 0, 0] [2, 1, 1, 2, 2, 2] [1, 1, 1, 1, 1, 1] : tensor<?x?x?x?x?x?xf32> to tensor<2x2x2x2xf32>
  %p6 = tensor.extract_slice %x6[0, 1, 0, 0, 0, 0] [2, 1, 1, 2, 2, 2] [1, 1, 1, 1, 1, 1] : tensor<?x?x?x?x?x?xf32> to tensor<2x2x2x2xf32>
  %p7 = tensor.extract_slice %x7[0, 1, 0, 0, 0, 0] [2, 1, 1, 2, 2, 2] [1, 1, 1, 1, 1, 1] : tensor<?x?x?x?x?x?xf32> to tensor<2x2x2x2xf32>
  %p8 = tensor.extract_slice %x8[0, 1, 0, 0, 0, 0] [2, 1, 1, 2, 2, 2] [1, 1, 1, 1, 1, 1] : tensor<?x?x?x?x?x?xf32> to tensor<2x2x2x2xf32>
  %s0 = arith.negf %p0 : tensor<2x2x2x2xf32>
  %s1 = arith.addf %s0, %p1 : tensor<2x2x2x2xf32>
  %s2 = arith.addf %s1, %p2 : tensor<2x2x2x2xf32>
  %s3 = arith.addf %s2, %p3 : tensor<2x2x2x2xf32>
  %s4 = arith.addf %s3, %p4 : tensor<2x2x2x2xf32>
  %s5 = arith.addf %s4, %p5 : tensor<2x2x2x2xf32>
  %s6 = arith.addf %s5, %p6 : tensor<2x2x2x2xf32>
  %s7 = arith.addf %s6, %p7 : tensor<2x2x2x2xf32>
  %s8 = arith.addf %s7, %p8 : tensor<2x2x2x2xf32>
  return %s8 : tensor<2x2x2x2xf32>
}
