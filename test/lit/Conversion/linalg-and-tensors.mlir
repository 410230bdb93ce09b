// RUN: split-file %s %t
// RUN: tospirv-opt %t/loops.mlir --convert-to-spirv=filter-dialects=linalg | FileCheck %s --check-prefix=LOOPS
// RUN: tospirv-opt %t/tables.mlir --convert-to-spirv=filter-dialects=tensor | FileCheck %s --check-prefix=TABLES --implicit-check-not=tensor.
// RUN: tospirv-opt %t/tables.mlir --convert-to-spirv | FileCheck %s --check-prefix=CONVERTED
// RUN: tospirv-opt %t/transfer.mlir --convert-to-spirv | FileCheck %s --check-prefix=TRANSFER
// RUN: tospirv-opt %t/errors.mlir --convert-to-spirv --split-input-file --verify-diagnostics
// RUN: %python -c "print('func.func @f(%%p: i1, %%x: f32) -> f32 { %%t0 = tensor.splat %%x : tensor<f32>', \
// RUN:   *(f'%%t{n + 1} = arith.select %%p, %%t{n}, %%t{n} : tensor<f32>' for n in range(40)), \
// RUN:   '%%y = tensor.extract %%t40[] : tensor<f32> return %%y : f32 }', sep='\n')" \
// RUN:   | not tospirv-opt --convert-to-spirv 2>&1 | FileCheck %s --check-prefix=DOUBLING

// DOUBLING: error: {{.*}} following the reads of tensors to their sources takes over {{[0-9]+}} more reads

// The op matrix executes these ops: see cases_codegen.py.

//--- loops.mlir
// The sum stays out of memory, unless the output may be an input.
// LOOPS-LABEL: @carried
// LOOPS: memref.load %arg2[]
// LOOPS: %[[SUM:.*]] = scf.for {{.*}} iter_args
// LOOPS-NOT: memref.store
// LOOPS: scf.yield
// LOOPS: memref.store %[[SUM]], %arg2[]
func.func @carried(%a: memref<8xf32>, %b: memref<8xf32>, %c: memref<f32>)
    attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
  linalg.dot ins(%a, %b : memref<8xf32>, memref<8xf32>) outs(%c : memref<f32>)
  return
}

// LOOPS-LABEL: @aliased
// LOOPS-NOT: iter_args
// LOOPS: memref.store
func.func @aliased(%a: memref<8xf32> {tospirv.aliased}, %b: memref<8xf32>, %c: memref<f32> {tospirv.aliased})
    attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
  linalg.dot ins(%a, %b : memref<8xf32>, memref<8xf32>) outs(%c : memref<f32>)
  return
}

// A size that one operand states is not asked of another.
// LOOPS-LABEL: @static_size
// LOOPS-NOT: memref.dim
// LOOPS: scf.for
func.func @static_size(%a: memref<?xf32>, %b: memref<8xf32>) {
  linalg.copy ins(%a : memref<?xf32>) outs(%b : memref<8xf32>)
  return
}

//--- tables.mlir
// Equal constants share a global.
// TABLES-COUNT-2: memref.global "private" constant
// TABLES-NOT: memref.global
// CONVERTED: spirv.Constant dense<[1.000000e+00, 2.000000e+00, 4.000000e+00, 8.000000e+00]>
func.func @resource(%i: index) -> f32 {
  %t = arith.constant dense_resource<powers> : tensor<2x2xf32>
  %x = tensor.extract %t[%i, %i] : tensor<2x2xf32>
  return %x : f32
}
// CONVERTED: spirv.Constant dense<[0, 7, 0]>
func.func @sparse(%i: index) -> (i32, i32) {
  %t = arith.constant sparse<[[1]], [7]> : tensor<3xi32>
  %u = arith.constant sparse<[[1]], [7]> : tensor<3xi32>
  %x = tensor.extract %t[%i] : tensor<3xi32>
  %y = tensor.extract %u[%i] : tensor<3xi32>
  return %x, %y : i32, i32
}
{-# dialect_resources: {builtin: {powers: "0x040000000000803F000000400000804000000041"}} #-}

//--- transfer.mlir
// No op here loads the tensor dialect.
// TRANSFER: spirv.Constant dense<[1, 2, 4]>
func.func @transfer(%i: index, %pad: i32) -> vector<2xi32> {
  %t = arith.constant dense<[1, 2, 4]> : tensor<3xi32>
  %v = vector.transfer_read %t[%i], %pad : tensor<3xi32>, vector<2xi32>
  return %v : vector<2xi32>
}

//--- errors.mlir
func.func @on_tensors(%x: f32, %i: index) -> f32 {
  %t = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error@+1 {{cannot convert 'linalg.fill' to SPIR-V: a kernel can hold Linalg ops only on memrefs; bufferize first}}
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  // expected-error@+1 {{cannot convert 'tensor.extract' to SPIR-V: a kernel can only read the elements and sizes of a tensor that it makes}}
  %y = tensor.extract %filled[%i] : tensor<4xf32>
  return %y : f32
}

// -----

func.func @integers() {
  %m = memref.alloca() : memref<4xi32>
  // expected-error@+1 {{its operands must be ranked memrefs of floats}}
  linalg.softmax dimension(0) ins(%m : memref<4xi32>) outs(%m : memref<4xi32>)
  return
}

// -----

func.func @divisor() {
  %m = memref.alloca() : memref<4xi32>
  // expected-error@+1 {{an indexing map divides by a number that is not positive}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv -9 * -1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%m : memref<4xi32>) outs(%m : memref<4xi32>) {
  ^bb0(%x: i32, %y: i32):
    linalg.yield %x : i32
  }
  return
}
