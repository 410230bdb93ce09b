// To ask for a dimension beyond the rank is a fault: an error, unless the size is discarded.

// RUN: tospirv-compile %s -o %t
// DEFINE: %{run} = tospirv-run %t --input=2x3xf32=0
// RUN: %{run} --function=size --input=1 | grep -x index=3
// RUN: not %{run} --function=size --input=2 2>&1 | FileCheck %s
// RUN: %{run} --function=size_or_one --input=2 | grep -x index=1

func.func @size(%x: tensor<?x?xf32>, %dim: index) -> index {
  // CHECK: missing-dimension.mlir:[[@LINE+1]]:11: tensor.dim: there is no such dimension
  %size = tensor.dim %x, %dim : tensor<?x?xf32>
  return %size : index
}

func.func @size_or_one(%x: tensor<?x?xf32>, %dim: index) -> index {
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %dim : tensor<?x?xf32>
  %exists = arith.cmpi ule, %dim, %c1 : index
  %r = arith.select %exists, %size, %c1 : index
  return %r : index
}
