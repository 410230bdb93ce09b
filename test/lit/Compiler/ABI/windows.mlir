// Arrays beyond the range of a binding are bound a window at a time. The target's small range makes
// small arrays take that path, with the four bindings of vulkan-minimal.
// RUN: echo '{"limits": {"storage_buffer_range": 16384}}' > %t.json
// RUN: %check_program %s --runner-arg=--target=%t.json
// RUN: tospirv-compile %s -o %t --target=%t.json

// With too many rows for its bindings, one workgroup of a column sum reaches beyond any window.
// RUN: not tospirv-run %t --function=columns --input=5000x9xf32=1 2>&1 | FileCheck %s
// CHECK: windows.mlir:{{.*}}: the arrays of this op exceed what the device can bind at once

// Two pieces of 1 GiB hold any array of bytes. More would start past the range of an index.
// RUN: echo '{"limits": {"storage_buffer_range": 1073741824, "storage_buffers": 30}}' > %t.large.json
// RUN: tospirv-compile %s -o %t.large --target=%t.large.json

// CASE large
// INPUT: 301x67xf32 uniform -1 1
// INPUT: 301x67xf32 uniform -1 1
// INPUT: 301x67xi8 ints -9 9
// INPUT: 301x67xf16 uniform -1 1
// INPUT: 300x64xf32 uniform -1 1
// INPUT: 97x83xf32 uniform -1 1
// INPUT: 200xi32 ints 0 96
// INPUT: 30011xi32 ints -9 9
// INPUT: 28000xi32 ints -9 9
// CASE small
// INPUT: 3x5xf32 uniform -1 1
// INPUT: 3x5xf32 uniform -1 1
// INPUT: 3x5xi8 ints -9 9
// INPUT: 3x5xf16 uniform -1 1
// INPUT: 300x64xf32 uniform -1 1
// INPUT: 2x3xf32 uniform -1 1
// INPUT: 2xi32 values 1 0
// INPUT: 3xi32 values 1 2 3
// INPUT: 2xi32 values 4 5
!matrix = tensor<?x?xf32>
func.func @main(%a: !matrix, %b: !matrix, %bytes: tensor<?x?xi8>, %halves: tensor<?x?xf16>,
                %static: tensor<300x64xf32>, %table: !matrix, %ids: tensor<?xi32>, %line: memref<?xi32>,
                %samples: tensor<?xi32>)
    -> (!matrix, tensor<?x?xi8>, tensor<300x64xf32>, tensor<300x64xf32>, !matrix, !matrix, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index

  // More arrays than bindings, so that some windows are copied; and a result of bytes.
  %wide = arith.sitofp %bytes : tensor<?x?xi8> to !matrix
  %half = arith.extf %halves : tensor<?x?xf16> to !matrix
  %0 = arith.addf %a, %b : !matrix
  %1 = arith.mulf %wide, %half : !matrix
  %sum = arith.addf %0, %1 : !matrix
  %doubled = arith.addi %bytes, %bytes : tensor<?x?xi8>

  // Static sizes, with their tuned strategies.
  %exp = math.exp %static : tensor<300x64xf32>
  %rows = linalg.softmax dimension(1) ins(%static : tensor<300x64xf32>) outs(%static : tensor<300x64xf32>)
    -> tensor<300x64xf32>

  // One workgroup of these reaches across its input, which takes several bindings.
  %m = tensor.dim %table, %c0 : !matrix
  %n = tensor.dim %table, %c1 : !matrix
  %empty = tensor.empty(%n, %m) : !matrix
  %turned = linalg.transpose ins(%table : !matrix) outs(%empty : !matrix) permutation = [1, 0]
  %count = tensor.dim %ids, %c0 : tensor<?xi32>
  %gathered = tensor.generate %count, %n {
  ^bb0(%i: index, %j: index):
    %id = tensor.extract %ids[%i] : tensor<?xi32>
    %row = arith.index_cast %id : i32 to index
    %v = tensor.extract %table[%row, %j] : !matrix
    tensor.yield %v : f32
  } : !matrix
  %columns = func.call @columns(%table) : (!matrix) -> tensor<?xf32>

  // A loop, in place, with an address that is computed in 64 bits.
  %length = memref.dim %line, %c0 : memref<?xi32>
  scf.forall (%i) in (%length) {
    %v = memref.load %line[%i] : memref<?xi32>
    %from = affine.apply affine_map<(i) -> ((i * 441000) floordiv 480000)>(%i)
    %at = tensor.extract %samples[%from] : tensor<?xi32>
    %w = arith.addi %v, %at : i32
    memref.store %w, %line[%i] : memref<?xi32>
  }
  return %sum, %doubled, %exp, %rows, %turned, %gathered, %columns
    : !matrix, tensor<?x?xi8>, tensor<300x64xf32>, tensor<300x64xf32>, !matrix, !matrix, tensor<?xf32>
}

func.func @columns(%x: !matrix) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c1 : !matrix
  %zeros = tensor.splat %zero[%n] : tensor<?xf32>
  %r = linalg.reduce { arith.maximumf } ins(%x : !matrix) outs(%zeros : tensor<?xf32>) dimensions = [0]
  return %r : tensor<?xf32>
}
