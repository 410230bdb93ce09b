// Each step's argmax picks the row that the next step reads, and is stored in the result.
// INPUT: 13x13xf32 uniform -1 1
func.func @main(%table: tensor<13x13xf32>) -> tensor<6xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %zero_i64 = arith.constant 0 : i64
  %none_e = tensor.empty() : tensor<6xi64>
  %none = linalg.fill ins(%zero_i64 : i64) outs(%none_e : tensor<6xi64>) -> tensor<6xi64>
  %lowest = arith.constant dense<0xFF800000> : tensor<f32>
  %start = arith.constant dense<0> : tensor<i64>
  %r:2 = scf.for %t = %c0 to %c6 step %c1 iter_args(%tokens = %none, %token = %c3) -> (tensor<6xi64>, index) {
    %row = tensor.extract_slice %table[%token, 0] [1, 13] [1, 1] : tensor<13x13xf32> to tensor<13xf32>
    %best:2 = linalg.generic {
        indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
        iterator_types = ["reduction"]}
        ins(%row : tensor<13xf32>) outs(%lowest, %start : tensor<f32>, tensor<i64>) {
    ^bb0(%x: f32, %top: f32, %at: i64):
      %i = linalg.index 0 : index
      %here = arith.index_cast %i : index to i64
      %better = arith.cmpf ogt, %x, %top : f32
      %v = arith.select %better, %x, %top : f32
      %p = arith.select %better, %here, %at : i64
      linalg.yield %v, %p : f32, i64
    } -> (tensor<f32>, tensor<i64>)
    %chosen = tensor.extract %best#1[] : tensor<i64>
    %more = tensor.insert %chosen into %tokens[%t] : tensor<6xi64>
    %next = arith.index_cast %chosen : i64 to index
    scf.yield %more, %next : tensor<6xi64>, index
  }
  return %r#0 : tensor<6xi64>
}
