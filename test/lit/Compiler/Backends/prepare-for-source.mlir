// RUN: tospirv-opt %s --tospirv-prepare-for-source | FileCheck %s

spirv.module Logical GLSL450 {
  // CHECK-LABEL: spirv.func @ordered_not_equal
  // CHECK-NEXT: %[[LESS:.*]] = spirv.FOrdLessThan %arg0, %arg1 : f32 {no_contraction}
  // CHECK-NEXT: %[[MORE:.*]] = spirv.FOrdLessThan %arg1, %arg0 : f32 {no_contraction}
  // CHECK-NEXT: %[[EITHER:.*]] = spirv.LogicalOr %[[LESS]], %[[MORE]]
  // CHECK-NEXT: spirv.ReturnValue %[[EITHER]]
  spirv.func @ordered_not_equal(%a: f32, %b: f32) -> i1 "None" {
    %0 = spirv.FOrdNotEqual %a, %b : f32
    spirv.ReturnValue %0 : i1
  }

  // CHECK-LABEL: spirv.func @unordered_equal
  // CHECK: %[[EITHER:.*]] = spirv.LogicalOr
  // CHECK-NEXT: spirv.LogicalNot %[[EITHER]]
  spirv.func @unordered_equal(%a: f32, %b: f32) -> i1 "None" {
    %0 = spirv.FUnordEqual %a, %b : f32
    spirv.ReturnValue %0 : i1
  }

  // CHECK-LABEL: spirv.func @signed_atomic
  // CHECK: spirv.mlir.loop
  // CHECK: spirv.GL.SMax
  // CHECK: spirv.AtomicCompareExchange
  spirv.func @signed_atomic(%p: !spirv.ptr<i32, StorageBuffer>, %x: i32) -> i32 "None" {
    %0 = spirv.AtomicSMax <Device> <None> %p, %x : !spirv.ptr<i32, StorageBuffer>
    spirv.ReturnValue %0 : i32
  }
}
