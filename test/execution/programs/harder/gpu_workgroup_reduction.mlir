// A ready-made kernel sums rows as a tree in workgroup memory, between Linalg ops.
// INPUT: 5x32xi32 ints -100 100
// INPUT: 5xi32 ints -100 100
// REFERENCE: reference
!shared = memref<32xi32, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
gpu.module @kernels {
  gpu.func @sum_rows(%m: memref<5x32xi32>, %sums: memref<5xi32>) workgroup(%shared : !shared) kernel {
    %first = arith.constant 0 : index
    %step = arith.constant 1 : index
    %levels = arith.constant 5 : index
    %widest = arith.constant 16 : index
    %row = gpu.block_id x
    %t = gpu.thread_id x
    %v = memref.load %m[%row, %t] : memref<5x32xi32>
    memref.store %v, %shared[%t] : !shared
    scf.for %level = %first to %levels step %step {
      gpu.barrier
      %width = arith.shrui %widest, %level : index
      %active = arith.cmpi ult, %t, %width : index
      scf.if %active {
        %other = arith.addi %t, %width : index
        %a = memref.load %shared[%t] : !shared
        %b = memref.load %shared[%other] : !shared
        %s = arith.addi %a, %b : i32
        memref.store %s, %shared[%t] : !shared
      }
    }
    %leads = arith.cmpi eq, %t, %first : index
    scf.if %leads {
      %s = memref.load %shared[%first] : !shared
      memref.store %s, %sums[%row] : memref<5xi32>
    }
    gpu.return
  }
}

func.func @main(%m: memref<5x32xi32>, %sums: memref<5xi32>) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c32 = arith.constant 32 : index
  linalg.mul ins(%m, %m : memref<5x32xi32>, memref<5x32xi32>) outs(%m : memref<5x32xi32>)
  gpu.launch_func @kernels::@sum_rows blocks in (%c5, %c1, %c1) threads in (%c32, %c1, %c1) args(%m : memref<5x32xi32>, %sums : memref<5xi32>)
  linalg.add ins(%sums, %sums : memref<5xi32>, memref<5xi32>) outs(%sums : memref<5xi32>)
  return
}

func.func private @reference(%m: memref<5x32xi32>, %sums: memref<5xi32>) {
  %zero_i32 = arith.constant 0 : i32
  linalg.mul ins(%m, %m : memref<5x32xi32>, memref<5x32xi32>) outs(%m : memref<5x32xi32>)
  linalg.fill ins(%zero_i32 : i32) outs(%sums : memref<5xi32>)
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%m : memref<5x32xi32>) outs(%sums : memref<5xi32>) {
  ^bb0(%v: i32, %o: i32):
    %s = arith.addi %v, %o : i32
    linalg.yield %s : i32
  }
  linalg.add ins(%sums, %sums : memref<5xi32>, memref<5xi32>) outs(%sums : memref<5xi32>)
  return
}
}
