// The loop that stands for a signed atomic orders memory as the atomic did.
// RUN: tospirv-opt %s --tospirv-prepare-for-source | FileCheck %s

// CHECK: spirv.GL.SMin
// CHECK-NEXT: spirv.AtomicCompareExchange <Workgroup> <AcquireRelease|WorkgroupMemory> <None>
spirv.func @least(%p: !spirv.ptr<i32, Workgroup>, %x: i32) -> i32 "None" {
  %0 = spirv.AtomicSMin <Workgroup> <AcquireRelease|WorkgroupMemory> %p, %x : !spirv.ptr<i32, Workgroup>
  spirv.ReturnValue %0 : i32
}
