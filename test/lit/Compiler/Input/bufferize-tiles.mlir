// RUN: tospirv-opt %s --tospirv-normalize --tospirv-bufferize-tiles | FileCheck %s

// A tile is computed in place, and the ops around the loop stay on tensors.
// CHECK-LABEL: func.func @in_place
// CHECK: %[[NEGATED:.*]] = linalg.generic {{.*}} outs({{.*}} : tensor<64xf32>)
// CHECK-DAG: %[[OUT:.*]] = memref.alloc() : memref<64xf32>
// CHECK-DAG: tospirv.as_memref %[[NEGATED]]
// CHECK: scf.forall
// CHECK-NOT: memref.alloc
// CHECK: %[[TILE:.*]] = memref.subview %[[OUT]]
// CHECK-NEXT: linalg.generic {{.*}} outs(%[[TILE]]
// CHECK-NOT: linalg.generic
// CHECK: tospirv.as_tensor %[[OUT]]
func.func @in_place(%x: tensor<64xf32>) -> tensor<64xf32> {
  %negated = arith.negf %x : tensor<64xf32>
  %empty = tensor.empty() : tensor<64xf32>
  %r = scf.forall (%i) = (0) to (64) step (8) shared_outs(%out = %empty) -> tensor<64xf32> {
    %in = tensor.extract_slice %negated[%i] [8] [1] : tensor<64xf32> to tensor<8xf32>
    %old = tensor.extract_slice %out[%i] [8] [1] : tensor<64xf32> to tensor<8xf32>
    %new = linalg.exp ins(%in : tensor<8xf32>) outs(%old : tensor<8xf32>) -> tensor<8xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i] [8] [1] : tensor<8xf32> into tensor<64xf32>
    }
  }
  return %r : tensor<64xf32>
}

// An op with a strategy needs a kernel of its own, so the host runs the loop.
// CHECK-LABEL: func.func @strategy
// CHECK: scf.for {{.*}} -> (tensor<64xf32>)
// CHECK: linalg.generic {{.*}}tospirv.strategy
// CHECK: tensor.insert_slice
func.func @strategy(%x: tensor<64xf32>) -> tensor<64xf32> {
  %r = scf.forall (%i) = (0) to (64) step (8) shared_outs(%out = %x) -> tensor<64xf32> {
    %old = tensor.extract_slice %out[%i] [8] [1] : tensor<64xf32> to tensor<8xf32>
    %new = linalg.exp {tospirv.strategy = #tospirv.strategy<tile = [4]>}
        ins(%old : tensor<8xf32>) outs(%old : tensor<8xf32>) -> tensor<8xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i] [8] [1] : tensor<8xf32> into tensor<64xf32>
    }
  }
  return %r : tensor<64xf32>
}
