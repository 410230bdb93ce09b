// A TOSA while loop around a gather and a scatter.
// INPUT: 1x6x2xf32 uniform -1 1
// INPUT: 1x6xi32 permutation
// INPUT: i32 values 3
func.func @main(%x: tensor<1x6x2xf32>, %order: tensor<1x6xi32>, %steps: tensor<i32>)
    -> tensor<1x6x2xf32> {
  %step = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %r:2 = tosa.while_loop (%left = %steps, %t = %x) : (tensor<i32>, tensor<1x6x2xf32>) -> (tensor<i32>, tensor<1x6x2xf32>) {
    %more = tosa.greater_equal %left, %step : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%left: tensor<i32>, %t: tensor<1x6x2xf32>):
    %fewer = tosa.sub %left, %step : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %picked = tosa.gather %t, %order : (tensor<1x6x2xf32>, tensor<1x6xi32>) -> tensor<1x6x2xf32>
    %sum = tosa.add %picked, %t : (tensor<1x6x2xf32>, tensor<1x6x2xf32>) -> tensor<1x6x2xf32>
    %moved = tosa.scatter %t, %order, %sum : (tensor<1x6x2xf32>, tensor<1x6xi32>, tensor<1x6x2xf32>) -> tensor<1x6x2xf32>
    tosa.yield %fewer, %moved : tensor<i32>, tensor<1x6x2xf32>
  }
  return %r#1 : tensor<1x6x2xf32>
}
