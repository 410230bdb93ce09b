// The less common products.
// INPUT: 3x5x7xf32 uniform -1 1
// INPUT: 3x7x6xf32 uniform -1 1
// INPUT: 5x6xf32 uniform -1 1
// INPUT: 2x2x3x4x2xf32 uniform -1 1
// INPUT: 2x3x3x5x2xf32 uniform -1 1
// INPUT: 2x2x3x4x5xf32 uniform -1 1
// INPUT: 3x7xf32 uniform -1 1
// INPUT: 3x5xf32 uniform -1 1
// INPUT: 3x7xf32 uniform -1 1
// INPUT: 3x6xf32 uniform -1 1
// INPUT: 7xf32 uniform -1 1
// INPUT: 7x6xf32 uniform -1 1
// INPUT: 6xf32 uniform -1 1
func.func @main(%x0: tensor<3x5x7xf32>, %w0: tensor<3x7x6xf32>, %init0: tensor<5x6xf32>,
                %x1: tensor<2x2x3x4x2xf32>, %w1: tensor<2x3x3x5x2xf32>,
                %init1: tensor<2x2x3x4x5xf32>, %w2: tensor<3x7xf32>, %init2: tensor<3x5xf32>,
                %x2: tensor<3x7xf32>, %init3: tensor<3x6xf32>, %x3: tensor<7xf32>,
                %w3: tensor<7x6xf32>, %init4: tensor<6xf32>)
    -> (tensor<5x6xf32>, tensor<2x2x3x4x5xf32>, tensor<3x5xf32>, tensor<3x6xf32>, tensor<6xf32>) {
  %r0 = linalg.batch_reduce_matmul
      ins(%x0, %w0 : tensor<3x5x7xf32>, tensor<3x7x6xf32>)
      outs(%init0 : tensor<5x6xf32>) -> tensor<5x6xf32>
  %r1 = linalg.batch_mmt4d
      ins(%x1, %w1 : tensor<2x2x3x4x2xf32>, tensor<2x3x3x5x2xf32>)
      outs(%init1 : tensor<2x2x3x4x5xf32>) -> tensor<2x2x3x4x5xf32>
  %r2 = linalg.batch_matvec
      ins(%x0, %w2 : tensor<3x5x7xf32>, tensor<3x7xf32>)
      outs(%init2 : tensor<3x5xf32>) -> tensor<3x5xf32>
  %r3 = linalg.batch_vecmat
      ins(%x2, %w0 : tensor<3x7xf32>, tensor<3x7x6xf32>)
      outs(%init3 : tensor<3x6xf32>) -> tensor<3x6xf32>
  %r4 = linalg.vecmat
      ins(%x3, %w3 : tensor<7xf32>, tensor<7x6xf32>)
      outs(%init4 : tensor<6xf32>) -> tensor<6xf32>
  return %r0, %r1, %r2, %r3, %r4 : tensor<5x6xf32>, tensor<2x2x3x4x5xf32>, tensor<3x5xf32>, tensor<3x6xf32>, tensor<6xf32>
}
