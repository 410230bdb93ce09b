// Products through workgroup memory, under strategies like those of a GPU: a padded convolution,
// and a matmul of halves with a large epilogue. Each has a partial block and a partial slab.
//
// INPUT: 2x5x6x6xf32 uniform -1 1
// INPUT: 20x5x3x3xf32 uniform -1 1
// INPUT: 36x40xf16 uniform -1 1
// INPUT: 40x44xf16 uniform -1 1

#conv = #tospirv.strategy<tile = [1, 4, 1, 4, 1, 1, 8]
    axes = [<loops = [0, 2, 3], invocations = 8>, <loops = [1], invocations = 4>] staging = 2>
#matmul = #tospirv.strategy<tile = [8, 4, 16]
    axes = [<loops = [1], invocations = 8>, <loops = [0], invocations = 4>] staging = 1>

func.func @main(%x: tensor<2x5x6x6xf32>, %w: tensor<20x5x3x3xf32>, %a: tensor<36x40xf16>,
                %b: tensor<40x44xf16>) -> (tensor<2x20x6x6xf32>, tensor<36x44xf32>) {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<2x5x6x6xf32> to tensor<2x5x8x8xf32>
  %images = arith.constant dense<0.0> : tensor<2x20x6x6xf32>
  %conv = linalg.conv_2d_nchw_fchw {tospirv.strategy = #conv}
      ins(%padded, %w : tensor<2x5x8x8xf32>, tensor<20x5x3x3xf32>)
      outs(%images : tensor<2x20x6x6xf32>) -> tensor<2x20x6x6xf32>

  %sums = arith.constant dense<0.0> : tensor<36x44xf32>
  %product = linalg.matmul {tospirv.strategy = #matmul}
      ins(%a, %b : tensor<36x40xf16>, tensor<40x44xf16>)
      outs(%sums : tensor<36x44xf32>) -> tensor<36x44xf32>
  %sine = math.sin %product : tensor<36x44xf32>
  %result = arith.addf %sine, %product : tensor<36x44xf32>
  return %conv, %result : tensor<2x20x6x6xf32>, tensor<36x44xf32>
}
