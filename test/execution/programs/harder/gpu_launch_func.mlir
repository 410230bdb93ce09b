// One kernel launched twice, the second time in place, with device memory, a helper and scalar
// operands.
// INPUT: 100xf32 uniform -1 1
// INPUT: f32 values 1.5
// REFERENCE: reference
module attributes {gpu.container_module} {
gpu.module @kernels {
  func.func @scale(%x: f32, %k: f32) -> f32 {
    %r = arith.mulf %x, %k : f32
    return %r : f32
  }
  gpu.func @scale_all(%from: memref<?xf32>, %to: memref<?xf32>, %k: f32) kernel {
    %first = arith.constant 0 : index
    %i = gpu.global_id x
    %n = memref.dim %to, %first : memref<?xf32>
    %inside = arith.cmpi ult, %i, %n : index
    cf.cond_br %inside, ^work, ^exit
  ^work:
    %x = memref.load %from[%i] : memref<?xf32>
    %y = func.call @scale(%x, %k) : (f32, f32) -> f32
    memref.store %y, %to[%i] : memref<?xf32>
    gpu.return
  ^exit:
    gpu.return
  }
}

func.func @main(%m: memref<?xf32>, %k: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %n = memref.dim %m, %c0 : memref<?xf32>
  %groups = arith.ceildivui %n, %c32 : index
  %device = gpu.alloc(%n) : memref<?xf32>
  gpu.memset %device, %zero : memref<?xf32>, f32
  gpu.launch_func @kernels::@scale_all blocks in (%groups, %c1, %c1) threads in (%c32, %c1, %c1) args(%m : memref<?xf32>, %device : memref<?xf32>, %k : f32)
  gpu.launch_func @kernels::@scale_all blocks in (%groups, %c1, %c1) threads in (%c32, %c1, %c1) args(%device : memref<?xf32>, %device : memref<?xf32>, %half : f32)
  gpu.wait
  gpu.memcpy %m, %device : memref<?xf32>, memref<?xf32>
  gpu.dealloc %device : memref<?xf32>
  return
}

func.func private @reference(%m: memref<?xf32>, %k: f32) {
  %half = arith.constant 0.5 : f32
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      outs(%m : memref<?xf32>) {
  ^bb0(%x: f32):
    %y = arith.mulf %x, %k : f32
    %z = arith.mulf %y, %half : f32
    linalg.yield %z : f32
  }
  return
}
}
