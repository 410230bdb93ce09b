// The two largest scores of each row, and where they are. NaN counts as the
// largest, as in PyTorch.

func.func @main(%scores: tensor<1x5xf32>) -> (tensor<1x2xf32>, tensor<1x2xi32>) {
  %empty = tensor.empty() : tensor<1x5xi32>
  %positions = linalg.map outs(%empty : tensor<1x5xi32>) (%out: i32) {
    %index = linalg.index 1 : index
    %position = arith.index_cast %index : index to i32
    linalg.yield %position : i32
  }
  %k = arith.constant 2 : index
  %best, %at = tospirv.top_k %k of %scores, %positions dimension = 1
      : tensor<1x5xf32>, tensor<1x5xi32> -> tensor<1x2xf32>, tensor<1x2xi32> {
  ^bb0(%a: f32, %a_at: i32, %b: f32, %b_at: i32):
    %greater = arith.cmpf ogt, %a, %b : f32
    %is_nan = arith.cmpf uno, %a, %a : f32
    %before = arith.ori %greater, %is_nan : i1
    tospirv.yield %before : i1
  }
  return %best, %at : tensor<1x2xf32>, tensor<1x2xi32>
}
