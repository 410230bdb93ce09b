// Packing with padding and both permutations, a product of packed matrices, and unpacking.
// INPUT: 7x10xf32 uniform -1 1
// INPUT: 10x5xf32 uniform -1 1
// INPUT: 4x6x9xi16 ints -100 100
func.func @main(%a: tensor<7x10xf32>, %b: tensor<10x5xf32>, %t: tensor<4x6x9xi16>)
    -> (tensor<7x5xf32>, tensor<6x3x2x3x2xi16>, tensor<2x18x5xi16>) {
  %zero = arith.constant 0.0 : f32
  %ae = tensor.empty() : tensor<2x4x4x3xf32>
  %ap = linalg.pack %a padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 3] into %ae : tensor<7x10xf32> -> tensor<2x4x4x3xf32>
  %be = tensor.empty() : tensor<3x4x2x3xf32>
  %bp = linalg.pack %b padding_value(%zero : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 3] into %be : tensor<10x5xf32> -> tensor<3x4x2x3xf32>
  %z_e = tensor.empty() : tensor<2x3x4x2xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  %p = linalg.mmt4d
      ins(%ap, %bp : tensor<2x4x4x3xf32>, tensor<3x4x2x3xf32>)
      outs(%z : tensor<2x3x4x2xf32>) -> tensor<2x3x4x2xf32>
  %e = tensor.empty() : tensor<7x5xf32>
  %r = linalg.unpack %p inner_dims_pos = [0, 1] inner_tiles = [4, 2] into %e : tensor<2x3x4x2xf32> -> tensor<7x5xf32>
  %te = tensor.empty() : tensor<6x3x2x3x2xi16>
  %tp = linalg.pack %t outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [3, 2] into %te : tensor<4x6x9xi16> -> tensor<6x3x2x3x2xi16>
  %ue = tensor.empty() : tensor<2x18x5xi16>
  %u = linalg.unpack %tp outer_dims_perm = [1, 2, 0] inner_dims_pos = [1, 2] inner_tiles = [3, 2] into %ue : tensor<6x3x2x3x2xi16> -> tensor<2x18x5xi16>
  return %r, %tp, %u : tensor<7x5xf32>, tensor<6x3x2x3x2xi16>, tensor<2x18x5xi16>
}
