// The best token for each of 32 sequences, with Llama 3's vocabulary.
//
// INPUT: 32x128256xf32 uniform -1 1
// FLOPS: 4104192
// BYTES: 16416896

func.func @main(
    %x: tensor<32x128256xf32>) -> tensor<32xi32> {
  %c0 = arith.constant 0xFF800000 : f32
  %c1 = arith.constant 0 : i32
  %0 = tensor.empty() : tensor<32xf32>
  %1 = linalg.fill ins(%c0 : f32) outs(%0 : tensor<32xf32>) -> tensor<32xf32>
  %2 = tensor.empty() : tensor<32xi32>
  %3 = linalg.fill ins(%c1 : i32) outs(%2 : tensor<32xi32>) -> tensor<32xi32>
  %4, %5 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<32x128256xf32>)
      outs(%1, %3 : tensor<32xf32>, tensor<32xi32>) {
  ^bb0(%in0: f32, %out0: f32, %out1: i32):
    %j = linalg.index 1 : index
    %position = arith.index_cast %j : index to i32
    %larger = arith.cmpf ogt, %in0, %out0 : f32
    %value = arith.maximumf %in0, %out0 : f32
    %where = arith.select %larger, %position, %out1 : i32
    linalg.yield %value, %where : f32, i32
  } -> (tensor<32xf32>, tensor<32xi32>)
  return %5 : tensor<32xi32>
}
