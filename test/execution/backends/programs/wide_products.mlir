// HLSL has no function for the upper half of a product.
//
// INPUT: 99xi32 ints -2147483648 2147483647
// INPUT: 99xi32 ints -2147483648 2147483647
func.func @main(%a: tensor<99xi32>, %b: tensor<99xi32>) -> (tensor<99xi32>, tensor<99xi32>) {
  %low, %signed = arith.mulsi_extended %a, %b : tensor<99xi32>
  %same, %unsigned = arith.mului_extended %a, %b : tensor<99xi32>
  return %signed, %unsigned : tensor<99xi32>, tensor<99xi32>
}
