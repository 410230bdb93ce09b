// A product tiled by scf.forall with uneven tiles, as upstream's tiling leaves it.
// INPUT: 10x6xf32 uniform -1 1
// INPUT: 6x7xf32 uniform -1 1
// INPUT: 10x7xf32 uniform -1 1
func.func @main(%a: tensor<10x6xf32>, %b: tensor<6x7xf32>, %c: tensor<10x7xf32>)
    -> tensor<10x7xf32> {
  %r = scf.forall (%i, %j) = (0, 0) to (10, 7) step (4, 5) shared_outs(%out = %c) -> tensor<10x7xf32> {
    %m = affine.min affine_map<(d) -> (4, 10 - d)>(%i)
    %n = affine.min affine_map<(d) -> (5, 7 - d)>(%j)
    %p = tensor.extract_slice %a[%i, 0] [%m, 6] [1, 1] : tensor<10x6xf32> to tensor<?x6xf32>
    %q = tensor.extract_slice %b[0, %j] [6, %n] [1, 1] : tensor<6x7xf32> to tensor<6x?xf32>
    %s = tensor.extract_slice %out[%i, %j] [%m, %n] [1, 1] : tensor<10x7xf32> to tensor<?x?xf32>
    %t = linalg.matmul
        ins(%p, %q : tensor<?x6xf32>, tensor<6x?xf32>)
        outs(%s : tensor<?x?xf32>) -> tensor<?x?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %out[%i, %j] [%m, %n] [1, 1] : tensor<?x?xf32> into tensor<10x7xf32>
    }
  }
  return %r : tensor<10x7xf32>
}
