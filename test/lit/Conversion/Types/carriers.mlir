// RUN: tospirv-opt %s --convert-to-spirv --cse | FileCheck %s

// How emulated values appear in signatures and memory.

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader],
    [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {

// Stored into a word, undefined upper bits would overwrite the neighbors.
// CHECK-LABEL: spirv.func @poison() -> i32
// CHECK-NEXT: spirv.Constant 0 : i32
func.func @poison() -> i8 {
  %0 = ub.poison : i8
  return %0 : i8
}

// CHECK-LABEL: spirv.func @constant() -> i32
// CHECK-NEXT:    spirv.Constant 255 : i32
func.func @constant() -> i8 {
  %all = arith.constant -1 : i8
  return %all : i8
}

// CHECK-LABEL: spirv.func @half() -> i32
// CHECK-NEXT:    spirv.Constant 15360 : i32
func.func @half() -> f16 {
  %one = arith.constant 1.0 : f16
  return %one : f16
}

// CHECK-LABEL: spirv.func @pieces(
// CHECK-SAME:    %arg0: i32 {test.first}, %arg1: i32 {test.first}, %arg2: i32 {test.second}) -> i32
// CHECK-NEXT:    spirv.ReturnValue %arg1
func.func @pieces(%a: i64 {test.first}, %b: bf16 {test.second}) -> i32 {
  %shift = arith.constant 32 : i64
  %high = arith.shrui %a, %shift : i64
  %word = arith.trunci %high : i64 to i32
  return %word : i32
}

// CHECK-LABEL: spirv.func @shared_word(
// CHECK-SAME:    !spirv.array<3 x i32, stride=4>
// CHECK-NOT:     spirv.Load
// The first atomic keeps the bits that the second sets, so storing the same value changes nothing.
// CHECK:         %[[KEPT:.*]] = spirv.BitwiseOr %{{.*}}, %[[ONES:.*]] : i32
// CHECK:         spirv.AtomicAnd {{.*}}, %[[KEPT]] :
// CHECK:         spirv.AtomicOr {{.*}}, %[[ONES]] :
// CHECK-NOT:     spirv.Store
func.func @shared_word(%buffer: memref<5xf16>, %at: index, %value: f16) {
  memref.store %value, %buffer[%at] : memref<5xf16>
  return
}

// CHECK-LABEL: spirv.func @whole_words(
// CHECK-NOT:     spirv.Atomic
// CHECK:         spirv.Store "StorageBuffer" {{.*}} : i32
// CHECK-NEXT:    spirv.Return
func.func @whole_words(%buffer: memref<5xvector<4xi8>>, %at: index, %value: i8) {
  %lanes = vector.broadcast %value : i8 to vector<4xi8>
  memref.store %lanes, %buffer[%at] : memref<5xvector<4xi8>>
  return
}

}
