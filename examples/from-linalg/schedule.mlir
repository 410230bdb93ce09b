// A schedule for matmul.mlir, in stock MLIR's transform dialect.
!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    // Each workgroup computes 32 x 32 results, from 16 columns of A and rows of B at a time.
    %module = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
      {bufferize_function_boundaries = true} : (!op) -> !op
    %func = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %func : (!op) -> !op
    %block, %blocks = transform.structured.tile_using_forall %matmul tile_sizes [32, 32]
      (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    %slab, %slabs = transform.structured.tile_using_for %block tile_sizes [0, 0, 16]
      : (!op) -> (!op, !op)

    // Its threads first copy those to workgroup memory, each a piece of 4 x 4.
    %promoted = transform.structured.promote %slab
      {operands_to_promote = [0, 1], memory_space = #gpu.address_space<workgroup>} : (!op) -> !op
    %copies = transform.structured.match ops{["linalg.copy"]} in %func : (!op) -> !op
    transform.apply_patterns to %func { transform.apply_patterns.canonicalization } : !op
    %piece, %pieces = transform.structured.tile_using_forall %copies tile_sizes [4, 4]
      (mapping = [#gpu.thread<y>, #gpu.thread<x>]) : (!op) -> (!op, !op)
    transform.structured.vectorize %piece : !op

    // Then each updates 4 x 4 results, with vectors.
    %thread, %threads = transform.structured.tile_using_forall %promoted tile_sizes [4, 4]
      (mapping = [#gpu.thread<y>, #gpu.thread<x>]) : (!op) -> (!op, !op)
    %step, %steps = transform.structured.tile_using_for %thread tile_sizes [0, 0, 4]
      : (!op) -> (!op, !op)
    transform.structured.vectorize %step {create_named_contraction} : !op

    // The loops over workgroups and threads become a gpu.launch.
    %launch = transform.gpu.map_forall_to_blocks %func generate_gpu_launch : (!op) -> !op
    transform.gpu.map_nested_forall_to_threads %launch block_dims = [8, 8, 1] : (!op) -> !op
    transform.yield
  }
}
