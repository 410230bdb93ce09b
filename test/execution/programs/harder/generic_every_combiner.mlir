// Each associative combiner, with initial values that are not its identity, over rows that
// invocations share.
// INPUT: 2x9001xi32 choice 1 3 -1 7 -5
// INPUT: 2xi32 ints -100 100
// INPUT: 2x9001xf32 uniform 0.99 1.01
// INPUT: 2xf32 uniform -1 1
// INPUT: 2x9001xi1 bernoulli 0.999
// TOLERANCE: rtol=1e-3
func.func @main(%x: tensor<2x9001xi32>, %s: tensor<2xi32>, %y: tensor<2x9001xf32>,
                %t: tensor<2xf32>, %z: tensor<2x9001xi1>)
    -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xi1>, tensor<2xi1>) {
  %ints:7 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<2x9001xi32>) outs(%s, %s, %s, %s, %s, %s, %s : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  ^bb0(%v: i32, %a: i32, %b: i32, %c: i32, %d: i32, %e: i32, %f: i32, %g: i32):
    %mul = arith.muli %a, %v : i32
    %or = arith.ori %v, %b : i32
    %xor = arith.xori %c, %v : i32
    %maxs = arith.maxsi %d, %v : i32
    %mins = arith.minsi %e, %v : i32
    %maxu = arith.maxui %f, %v : i32
    %minu = arith.minui %g, %v : i32
    linalg.yield %mul, %or, %xor, %maxs, %mins, %maxu, %minu : i32, i32, i32, i32, i32, i32, i32
  } -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>)
  %floats:3 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%y : tensor<2x9001xf32>) outs(%t, %t, %t : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  ^bb0(%v: f32, %a: f32, %b: f32, %c: f32):
    %mul = arith.mulf %a, %v : f32
    %max = arith.maxnumf %b, %v : f32
    %min = arith.minimumf %c, %v : f32
    linalg.yield %mul, %max, %min : f32, f32, f32
  } -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>)
  %true = arith.constant dense<true> : tensor<2xi1>
  %bits:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%z : tensor<2x9001xi1>) outs(%true, %true : tensor<2xi1>, tensor<2xi1>) {
  ^bb0(%v: i1, %a: i1, %b: i1):
    %all = arith.andi %a, %v : i1
    %any = arith.ori %b, %v : i1
    linalg.yield %all, %any : i1, i1
  } -> (tensor<2xi1>, tensor<2xi1>)
  return %ints#0, %ints#1, %ints#2, %ints#3, %ints#4, %ints#5, %ints#6, %floats#0, %floats#1, %floats#2, %bits#0, %bits#1 : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xi1>, tensor<2xi1>
}
// ALLOW-TRIVIAL
