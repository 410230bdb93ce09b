// An index that comes from data never reaches outside its array. The validation layer would say.

// RUN: tospirv-compile %s -o %t
// DEFINE: %{run} = tospirv-run %t --input=8xf32=1,2,3,4,5,6,7,8

func.func @gather(%x: tensor<8xf32>, %at: tensor<3xindex>) -> tensor<3xf32> {
  %empty = tensor.empty() : tensor<3xf32>
  %r = linalg.map ins(%at : tensor<3xindex>) outs(%empty : tensor<3xf32>) (%i: index, %out: f32) {
    %v = tensor.extract %x[%i] : tensor<8xf32>
    linalg.yield %v : f32
  }
  return %r : tensor<3xf32>
}
// RUN: %{run} --function=gather --input=3xindex=-1,2,1000000000 | FileCheck %s --check-prefix=GATHER
// GATHER: 3xf32=0,3,0

func.func @scatter(%x: memref<8xf32>, %at: memref<1xindex>) {
  %zero = arith.constant 0.0 : f32
  scf.forall (%n) in (1) {
    %i = memref.load %at[%n] : memref<1xindex>
    memref.store %zero, %x[%i] : memref<8xf32>
  }
  return
}
// RUN: %{run} --function=scatter --input=1xindex=1000000000 | FileCheck %s --check-prefix=SCATTER
// SCATTER: 8xf32=1,2,3,4,5,6,7,0

func.func @vectors(%x: memref<?xf32>, %at: memref<1xindex>) {
  scf.forall (%n) in (1) {
    %i = memref.load %at[%n] : memref<1xindex>
    %v = vector.load %x[%i] : memref<?xf32>, vector<2xf32>
    %w = arith.addf %v, %v : vector<2xf32>
    vector.store %w, %x[%i] : memref<?xf32>, vector<2xf32>
  }
  return
}
// RUN: %{run} --function=vectors --input=1xindex=100000000 | FileCheck %s --check-prefix=VECTORS
// VECTORS: 8xf32=1,2,3,4,5,6,7,16

func.func @private(%x: memref<8xf32>, %at: memref<1xindex>) {
  scf.forall (%n) in (1) {
    %i = memref.load %at[%n] : memref<1xindex>
    %own = memref.alloca() : memref<4xf32>
    %v = memref.load %x[%n] : memref<8xf32>
    memref.store %v, %own[%i] : memref<4xf32>
    %c3 = arith.constant 3 : index
    %last = memref.load %own[%c3] : memref<4xf32>
    memref.store %last, %x[%c3] : memref<8xf32>
  }
  return
}
// RUN: %{run} --function=private --input=1xindex=100000000 | FileCheck %s --check-prefix=PRIVATE
// PRIVATE: 8xf32=1,2,3,1,5,6,7,8

func.func @slice(%x: tensor<8xf32>, %at: tensor<index>) -> tensor<2xf32> {
  %i = tensor.extract %at[] : tensor<index>
  %r = tensor.extract_slice %x[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}
// RUN: not %{run} --function=slice --input=index=7 2>&1 | FileCheck %s --check-prefix=SLICE
// SLICE: out-of-bounds.mlir:[[@LINE-4]]:8: {{.*}}slice

// The corners of this loop are in bounds, and the rest is not.
func.func @cycle(%x: tensor<?xf32>) -> tensor<65xf32> {
  %empty = tensor.empty() : tensor<65xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 64)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]} ins(%x : tensor<?xf32>) outs(%empty : tensor<65xf32>) {
  ^bb0(%v: f32, %out: f32):
    linalg.yield %v : f32
  } -> tensor<65xf32>
  return %r : tensor<65xf32>
}
// RUN: %{run} --function=cycle | FileCheck %s --check-prefix=CYCLE
// CYCLE: 65xf32=1,2,3,4,5,6,7,8,{{.*}},1{{$}}

// A back end that writes SPIR-V of its own keeps these guards.
// RUN: tospirv-compile %s -o %t --load-dialect-plugin=%build_dir/lib/BackendPlugin.so --target=foreign
// RUN: %{run} --function=vectors --input=1xindex=100000000 | FileCheck %s --check-prefix=VECTORS
