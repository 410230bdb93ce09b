// Every op of the dialect, on each element of an array.
#each = affine_map<(i) -> (i)>

func.func @main(%levels: tensor<3xf32>, %pixels: tensor<3xi32>) -> (tensor<3xf32>, tensor<3xi32>) {
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %weights = arith.constant 0x00010203 : i32
  %grey = color.make %half, %half, %half
  %results:2 = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
      outs(%levels, %pixels : tensor<3xf32>, tensor<3xi32>) {
  ^bb0(%level: f32, %pixel: i32):
    %red = color.mix %zero, %one, %level : f32
    %green = color.screen %level, %half : f32
    %color = color.make %red, %green, %half
    %distance = color.distance %color, %grey
    %sum = color.weigh %pixel, %weights
    linalg.yield %distance, %sum : f32, i32
  } -> (tensor<3xf32>, tensor<3xi32>)
  return %results#0, %results#1 : tensor<3xf32>, tensor<3xi32>
}
