// A matmul whose operands are promoted to workgroup memory, and in which each thread updates
// 4 x 4 results. matmul_shared.comp is the same in GLSL.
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
    %slab, %slabs = transform.structured.tile_using_for %block tile_sizes [0, 0, 16]
      : (!op) -> (!op, !op)
    %promoted = transform.structured.promote %slab
      {operands_to_promote = [0, 1], mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
    %thread, %threads = transform.structured.tile_using_forall %promoted tile_sizes [4, 4]
      (mapping = [#gpu.thread<y>, #gpu.thread<x>]) : (!op) -> (!op, !op)
    %step, %steps = transform.structured.tile_using_for %thread tile_sizes [0, 0, 4]
      : (!op) -> (!op, !op)
    transform.structured.vectorize %step {create_named_contraction} : !op

    %launch = transform.gpu.map_forall_to_blocks %func generate_gpu_launch : (!op) -> !op
    transform.gpu.map_nested_forall_to_threads %launch block_dims = [8, 8, 1] : (!op) -> !op
    transform.yield
  }
}
