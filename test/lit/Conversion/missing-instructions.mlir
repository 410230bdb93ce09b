// Instructions that MLIR's dialect lacks: see docs/instructions.md.

// RUN: split-file %s %t
// RUN: tospirv-opt %t/good.mlir --convert-to-spirv --finish-spirv -o %t/finished.mlir
// RUN: FileCheck %s < %t/finished.mlir
// RUN: mlir-opt %t/good.mlir --load-pass-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(convert-to-spirv,finish-spirv)' | diff - %t/finished.mlir
// RUN: tospirv-opt %t/errors.mlir --split-input-file --finish-spirv --verify-diagnostics -o /dev/null

// RUN: %python -c "print(open('%t/good.mlir').read().replace('elements', 'x' * 262144))" \
// RUN:   | not tospirv-opt --finish-spirv 2>&1 | FileCheck %s --check-prefix=LONG
// LONG: error: the operands of 'DebugPrintf' exceed the 65532 words that an instruction can hold

// Stock tools read and write such a module, but do not serialize it.
// RUN: mlir-opt %t/finished.mlir --emit-bytecode | mlir-opt | diff - %t/finished.mlir
// RUN: sed -n '/^  spirv.module/,/^  }/p' %t/finished.mlir \
// RUN:   | not mlir-translate --no-implicit-module --serialize-spirv 2>&1 | FileCheck %s --check-prefix=STOCK
// STOCK: error: unhandled operation serialization

// The module declares what its instructions need, but not what a dead one did.
// CHECK: requires #spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_non_semantic_info]>
// CHECK: name = "OpArrayLength"
// CHECK: name = "Trunc"
// CHECK-NOT: OpCopyLogical
// CHECK: name = "DebugPrintf"
// CHECK: name = "OpNop"

//--- good.mlir
!buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Shader],
    [SPV_KHR_storage_buffer_storage_class, SPV_KHR_non_semantic_info]>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @data bind(0, 0) : !buffer
    spirv.SpecConstant @scale spec_id(0) = 1.5 : f32
    spirv.func @main() "None" {
      %buffer = spirv.mlir.addressof @data : !buffer
      %scale = spirv.mlir.referenceof @scale : f32
      %x = spirv.GL.Sin %scale : f32
      %n = "spirv.tospirv.Instruction"(%buffer) {
          name = "OpArrayLength", opcode = 68, operands = [unit, 0], pure} : (!buffer) -> i32
      %whole = "spirv.tospirv.Instruction"(%x) {
          name = "Trunc", set = "GLSL.std.450", opcode = 3, pure} : (f32) -> f32
      "spirv.tospirv.Instruction"(%n, %whole) {
          name = "DebugPrintf", set = "NonSemantic.DebugPrintf", opcode = 1,
          operands = [{string = "%u elements, %f"}, unit, unit],
          needs = #spirv.vce<v1.0, [], [SPV_KHR_non_semantic_info]>} : (i32, f32) -> ()
      %dead = "spirv.tospirv.Instruction"(%x) {
          name = "OpCopyLogical", opcode = 400, pure, needs = #spirv.vce<v1.4, [], []>} : (f32) -> f32
      "spirv.tospirv.Instruction"() {name = "OpNop", opcode = 0} : () -> ()
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @main
    spirv.ExecutionMode @main "LocalSize", 1, 1, 1
  }
}

//--- errors.mlir
// The validator sees the real instruction.
// expected-error @below {{OpExtInst %float %}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @main() "None" {
    %0 = spirv.Constant 0 : i32
    %1 = "spirv.tospirv.Instruction"(%0) {set = "GLSL.std.450", opcode = 3} : (i32) -> f32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    // expected-error @below {{needs the capability Int64, which the target lacks}}
    "spirv.tospirv.Instruction"() {opcode = 0, needs = #spirv.vce<v1.0, [Shader, Int64], []>} : () -> ()
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    // expected-error @below {{must have an opcode, at most one result, and no regions or successors}}
    "spirv.tospirv.Instruction"() : () -> ()
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    // expected-error @below {{has an invalid attribute "operands"}}
    "spirv.tospirv.Instruction"() {opcode = 0, operands = [unit]} : () -> ()
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    // expected-error @below {{has an invalid attribute "set"}}
    "spirv.tospirv.Instruction"() {set = "", opcode = 65536} : () -> ()
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{must be in a function, and cannot end a block}}
  "spirv.tospirv.Instruction"() {opcode = 0} : () -> ()
}
