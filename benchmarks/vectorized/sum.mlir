// A sum of arrays, in which each thread adds one vector of 4. sum.comp is the same in GLSL.
func.func @main(%a: memref<2048x2048xf32>, %b: memref<2048x2048xf32>, %c: memref<2048x2048xf32>) {
  linalg.add ins(%a, %b : memref<2048x2048xf32>, memref<2048x2048xf32>)
             outs(%c : memref<2048x2048xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %add = transform.structured.match ops{["linalg.add"]} in %func : (!op) -> !op
    %block, %blocks = transform.structured.tile_using_forall %add tile_sizes [1, 256]
      (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    %thread, %threads = transform.structured.tile_using_forall %block tile_sizes [0, 4]
      (mapping = [#gpu.thread<x>]) : (!op) -> (!op, !op)
    transform.structured.vectorize %thread : !op

    %launch = transform.gpu.map_forall_to_blocks %func generate_gpu_launch : (!op) -> !op
    transform.gpu.map_nested_forall_to_threads %launch block_dims = [64, 1, 1] : (!op) -> !op
    transform.yield
  }
}
