// The best token for each of a few sequences.
//
// INPUT: 16x50257xf32 uniform -1 1
// FLOPS: 804112
// BYTES: 3216512
func.func @main(
    %x: tensor<16x50257xf32>) -> tensor<16xi32> {
  %c0 = arith.constant 0xFF800000 : f32
  %c1 = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<16xf32>
  %1 = linalg.fill ins(%c0 : f32) outs(%0 : tensor<16xf32>) -> tensor<16xf32>
  %2 = tensor.empty() : tensor<16xi32>
  %3 = linalg.fill ins(%c1 : i32) outs(%2 : tensor<16xi32>) -> tensor<16xi32>
  %4, %5 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<16x50257xf32>)
      outs(%1, %3 : tensor<16xf32>, tensor<16xi32>) {
  ^bb0(%in0: f32, %out0: f32, %out1: i32):
    %j = linalg.index 1 : index
    %position = arith.index_cast %j : index to i32
    %larger = arith.cmpf ogt, %in0, %out0 : f32
    %value = arith.maximumf %in0, %out0 : f32
    %where = arith.select %larger, %position, %out1 : i32
    linalg.yield %value, %where : f32, i32
  } -> (tensor<16xf32>, tensor<16xi32>)
  return %5 : tensor<16xi32>
}
