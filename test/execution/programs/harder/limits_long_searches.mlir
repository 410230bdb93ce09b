// Long searches are split. The first of equal values still wins, and a NaN still ends a search
// whose bound it takes over, or is passed over by one that selects.
//
// CASE ties
// INPUT: 3x20011xf32 ints -9000 9000
// INPUT: 9001xi8 ints -128 127
// CASE nan
// INPUT: 3x20011xf32 choice nan -12 -11 -10 -9 -8 -7 -6 -5 -4 -3 -2 -1 0 1 2 3 4 5 6 7 8 9 10 11 12
// INPUT: 1xi8 values 5
// CASE nothing_wins
// INPUT: 3x20011xf32 choice -inf nan
// INPUT: 0xi8 values 0
// ALLOW-TRIVIAL
// TOLERANCE: exact
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#rows = {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
#each = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>
!f = tensor<3xf32>
!i = tensor<3xi32>

func.func @main(%x: tensor<3x20011xf32>, %bytes: tensor<?xi8>) -> (!f, !i, !i, !f, !i, tensor<i32>) {
  %lowest = arith.constant dense<0xFF800000> : !f
  %start = arith.constant dense<-1> : !i
  %max:2 = linalg.generic #rows ins(%x : tensor<3x20011xf32>) outs(%lowest, %start : !f, !i) {
  ^bb0(%in: f32, %bound: f32, %where: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpf ogt, %in, %bound : f32
    %value = arith.maximumf %in, %bound : f32
    %position = arith.select %wins, %here, %where : i32
    linalg.yield %value, %position : f32, i32
  } -> (!f, !i)

  %high = arith.constant dense<100.0> : !f
  %nearest:2 = linalg.generic #rows ins(%x : tensor<3x20011xf32>) outs(%start, %high : !i, !f) {
  ^bb0(%in: f32, %where: i32, %bound: f32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %size = math.absf %in : f32
    %wins = arith.cmpf ogt, %bound, %size : f32
    %value = arith.select %wins, %size, %bound : f32
    %position = arith.select %wins, %here, %where : i32
    linalg.yield %position, %value : i32, f32
  } -> (!i, !f)

  // Here the last of equal values wins, which is no search that can be split.
  %last:2 = linalg.generic #rows ins(%x : tensor<3x20011xf32>) outs(%lowest, %start : !f, !i) {
  ^bb0(%in: f32, %bound: f32, %where: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpf oge, %in, %bound : f32
    %value = arith.select %wins, %in, %bound : f32
    %position = arith.select %wins, %here, %where : i32
    linalg.yield %value, %position : f32, i32
  } -> (!f, !i)

  %zero = arith.constant dense<0> : tensor<i8>
  %first = arith.constant dense<-1> : tensor<i32>
  %unsigned:2 = linalg.generic {indexing_maps = [#each, #none, #none], iterator_types = ["reduction"]}
      ins(%bytes : tensor<?xi8>) outs(%zero, %first : tensor<i8>, tensor<i32>) {
  ^bb0(%in: i8, %bound: i8, %where: i32):
    %j = linalg.index 0 : index
    %here = arith.index_cast %j : index to i32
    %wins = arith.cmpi ugt, %in, %bound : i8
    %value = arith.maxui %bound, %in : i8
    %position = arith.select %wins, %here, %where : i32
    linalg.yield %value, %position : i8, i32
  } -> (tensor<i8>, tensor<i32>)
  return %max#0, %max#1, %nearest#0, %nearest#1, %last#1, %unsigned#1 : !f, !i, !i, !f, !i, tensor<i32>
}
