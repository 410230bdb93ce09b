// A sum of two arrays that are each beyond the least range of a binding, 128 MiB. Cut into pieces,
// they would need more bindings than vulkan-minimal has.
// INPUT: 6000x6000xf32 uniform -1 1
// INPUT: 6000x6000xf32 uniform -1 1
func.func @main(%a: tensor<6000x6000xf32>, %b: tensor<6000x6000xf32>) -> tensor<6000x6000xf32> {
  %r = arith.addf %a, %b : tensor<6000x6000xf32>
  return %r : tensor<6000x6000xf32>
}
