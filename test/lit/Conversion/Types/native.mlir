// RUN: tospirv-opt %s --convert-to-spirv --cse | FileCheck %s

// Where the target has a type, emulation adds no instruction.

!bytes = memref<8xi8, #spirv.storage_class<StorageBuffer>>

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5,
    [Shader, Int8, Int16, Int64, Float16, Float64, StorageBuffer8BitAccess],
    [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {

// CHECK-LABEL: spirv.func @integers
// CHECK-NEXT:    spirv.IAdd {{.*}} : i8
// CHECK-NEXT:    spirv.SConvert {{.*}} : i8 to i64
// CHECK-NEXT:    spirv.UDiv {{.*}} : i64
// CHECK-NEXT:    spirv.ReturnValue
func.func @integers(%a: i8, %b: i64) -> i64 {
  %sum = arith.addi %a, %a : i8
  %wide = arith.extsi %sum : i8 to i64
  %quotient = arith.divui %wide, %b : i64
  return %quotient : i64
}

// CHECK-LABEL: spirv.func @floats
// CHECK-NEXT:    spirv.GL.Fma {{.*}} : vector<4xf16>
// CHECK-NEXT:    spirv.FConvert {{.*}} : vector<4xf16> to vector<4xf32>
// CHECK-NEXT:    spirv.GL.FAbs {{.*}} : vector<4xf32>
// CHECK-NEXT:    spirv.ReturnValue
func.func @floats(%a: vector<4xf16>) -> vector<4xf32> {
  %sum = math.fma %a, %a, %a : vector<4xf16>
  %wide = arith.extf %sum : vector<4xf16> to vector<4xf32>
  %size = math.absf %wide : vector<4xf32>
  return %size : vector<4xf32>
}

// CHECK-LABEL: spirv.func @store
// CHECK-NOT:     spirv.Atomic
// CHECK:         spirv.Store "StorageBuffer" {{.*}} : i8
// CHECK-NEXT:    spirv.Return
func.func @store(%buffer: !bytes, %at: index, %value: i8) {
  memref.store %value, %buffer[%at] : !bytes
  return
}

}
