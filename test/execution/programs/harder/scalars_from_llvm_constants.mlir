// The LLVM dialect's constants, as C front ends leave them: on the host, in a loop and in control flow.
// INPUT: 9xf32 uniform 1 2
// INPUT: i32 values 4
func.func @main(%x: memref<?xf32>, %n: i32) -> (i32, i64) {
  %unset = llvm.mlir.undef : i32
  %poison = llvm.mlir.poison : f32
  %zero = llvm.mlir.zero : i32
  %last = llvm.mlir.constant(-1 : index) : i64
  %positive = arith.cmpi sgt, %n, %zero : i32
  %count = scf.if %positive -> i32 {
    scf.yield %n : i32
  } else {
    scf.yield %unset : i32
  }
  %bound = arith.index_cast %count : i32 to index
  %kept = affine.for %i = 0 to %bound iter_args(%previous = %poison) -> f32 {
    %half = llvm.mlir.constant(0.5 : f32) : f32
    %v = affine.load %x[%i] : memref<?xf32>
    %w = arith.mulf %v, %half : f32
    affine.store %w, %x[%i] : memref<?xf32>
    affine.yield %v : f32
  }
  affine.store %kept, %x[8] : memref<?xf32>
  return %count, %last : i32, i64
}
