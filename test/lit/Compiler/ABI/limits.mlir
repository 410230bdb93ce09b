// An array past the range of a binding is cut into pieces, and small arrays share
// a binding to make room for them.
// RUN: echo '{"limits": {"storage_buffer_range": 1024}}' > %t.range.json
// RUN: %check_program %s --runner-arg=--target=%t.range.json
// RUN: tospirv-opt %s --linalg-to-spirv=target=%t.range.json | FileCheck %s

// INPUT: 30x16xf32 uniform -1 1
// INPUT: 16xf32 uniform -1 1
// INPUT: 30xf32 uniform -1 1
// INPUT: 30xi8 ints -9 9

// CHECK: tospirv.kernel @contraction_0
// CHECK-SAME: <read = true, size = 1024>, <read = true, offset = 1024, size = 1024>
// CHECK: func.func @main
// CHECK: tospirv.copy
// CHECK: tospirv.dispatch @contraction_0
func.func @main(%a: tensor<30x16xf32>, %x: tensor<16xf32>, %y: tensor<30xf32>,
                %bias: tensor<30xi8>) -> (tensor<30xf32>, tensor<30x16xf32>) {
  %0 = linalg.matvec ins(%a, %x : tensor<30x16xf32>, tensor<16xf32>)
                     outs(%y : tensor<30xf32>) -> tensor<30xf32>
  %1 = arith.sitofp %bias : tensor<30xi8> to tensor<30xf32>
  %2 = arith.addf %0, %1 : tensor<30xf32>
  %3 = arith.negf %a : tensor<30x16xf32>
  return %2, %3 : tensor<30xf32>, tensor<30x16xf32>
}
