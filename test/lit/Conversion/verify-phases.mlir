// DEFINE: %{opt} = tospirv-opt --load-dialect-plugin=%build_dir/lib/ToyPlugin.so
// RUN: split-file %s %t

// The option names the phase whose hook is at fault, and the usual flag shows the IR that it left.
// RUN: %{opt} %t/invalid.mlir --convert-to-spirv=verify-phases --verify-diagnostics
// RUN: not %{opt} %t/invalid.mlir --convert-to-spirv=verify-phases --mlir-print-ir-after-failure 2>&1 | FileCheck %s
// CHECK: IR Dump After ExpandPhase Failed
// CHECK: "math.erf"

// Our own hooks leave valid IR after every phase, and the option does not change the result.
// RUN: tospirv-opt %t/valid.mlir --convert-to-spirv=convert-gpu-modules -o %t/plain.mlir
// RUN: tospirv-opt %t/valid.mlir --convert-to-spirv='convert-gpu-modules verify-phases' -o %t/verified.mlir \
// RUN:   --mlir-print-ir-after-all --mlir-print-ir-after-change 2>&1 | FileCheck %s --check-prefix=PHASES
// RUN: diff %t/plain.mlir %t/verified.mlir
// PHASES-DAG: IR Dump After PreparePhase
// PHASES-DAG: IR Dump After ExpandPhase
// PHASES-DAG: IR Dump After FlattenPhase
// PHASES-DAG: IR Dump After ShapePhase
// PHASES-DAG: IR Dump After EmulatePhase

//--- invalid.mlir
// expected-error@+1 {{the Expand phase of convert-to-spirv left invalid IR}}
module {
  func.func @integer(%x: i32) -> i32 {
    // expected-error@+1 {{'math.erf' op operand #0 must be floating-point-like}}
    %y = "toy.erf"(%x) : (i32) -> i32
    return %y : i32
  }
}

//--- valid.mlir
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @square(%m: memref<4x8xf16>, %i: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %skips = arith.cmpi eq, %i, %c0 : index
    cf.cond_br %skips, ^end, ^row
  ^row:
    %x = vector.load %m[%i, %c0] : memref<4x8xf16>, vector<8xf16>
    %y = arith.mulf %x, %x : vector<8xf16>
    vector.store %y, %m[%i, %c0] : memref<4x8xf16>, vector<8xf16>
    cf.br ^end
  ^end:
    gpu.return
  }
}
