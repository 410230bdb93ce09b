// A matmul in which each thread keeps 4 x 4 results in registers. matmul.comp is the same in GLSL.
func.func @main(%a: memref<512x512xf32>, %b: memref<512x512xf32>, %c: memref<512x512xf32>) {
  linalg.matmul ins(%a, %b : memref<512x512xf32>, memref<512x512xf32>)
                outs(%c : memref<512x512xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %func : (!op) -> !op
    %block, %blocks = transform.structured.tile_using_forall %matmul tile_sizes [32, 32]
      (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    %thread, %threads = transform.structured.tile_using_forall %block tile_sizes [4, 4]
      (mapping = [#gpu.thread<y>, #gpu.thread<x>]) : (!op) -> (!op, !op)
    %step, %steps = transform.structured.tile_using_for %thread tile_sizes [0, 0, 4]
      : (!op) -> (!op, !op)
    transform.structured.vectorize %step {create_named_contraction} : !op
    transform.apply_patterns to %func {
      transform.apply_patterns.memref.fold_memref_alias_ops
      transform.apply_patterns.canonicalization
    } {apply_cse} : !op
    %hoisted = transform.structured.hoist_redundant_vector_transfers %func : (!op) -> !op

    %launch = transform.gpu.map_forall_to_blocks %hoisted generate_gpu_launch : (!op) -> !op
    transform.gpu.map_nested_forall_to_threads %launch block_dims = [8, 8, 1] : (!op) -> !op
    transform.yield
  }
}
