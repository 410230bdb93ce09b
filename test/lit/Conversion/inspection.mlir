// The pass manager's flags reach each phase, in our tools and in stock mlir-opt.
// DEFINE: %{convert} = --pass-pipeline='builtin.module(convert-to-spirv)' -o /dev/null
// DEFINE: %{changes} = --mlir-print-ir-after-all --mlir-print-ir-after-change
// RUN: tospirv-opt %s %{convert} %{changes} 2>&1 | FileCheck %s --implicit-check-not=Phase
// RUN: mlir-opt %s --load-pass-plugin=%plugin %{convert} %{changes} 2>&1 | FileCheck %s
// RUN: tospirv-opt %s %{convert} --mlir-timing 2>&1 | FileCheck %s --check-prefix=TIMING

// CHECK:      IR Dump After ExpandPhase (convert-to-spirv)
// CHECK:      arith.extf {{.*}} to vector<2x2xf32>
// CHECK:      IR Dump After ShapePhase
// CHECK:      arith.addf {{.*}} : vector<2xf32>
// CHECK:      IR Dump After EmulatePhase
// CHECK-NEXT: module
// CHECK-NEXT: func.func @twice(%arg0: i32,
// CHECK:      IR Dump After ConvertToSPIRVPass
// CHECK:      spirv.FAdd

// TIMING:      PreparePhase
// TIMING-NEXT: ExpandPhase
// TIMING-NEXT: FlattenPhase
// TIMING-NEXT: ShapePhase
// TIMING-NEXT: EmulatePhase
func.func @twice(%x: vector<2x2xf16>) -> vector<2x2xf16> {
  %y = arith.addf %x, %x : vector<2x2xf16>
  return %y : vector<2x2xf16>
}

// The list has the dialects that the input does not use, and those of plugins.
// DEFINE: %{toy} = --load-dialect-plugin=%build_dir/lib/ToyPlugin.so
// RUN: tospirv-opt %{toy} --show-spirv-dialects | FileCheck %s --check-prefix=LIST --match-full-lines
// RUN: mlir-opt %s %{toy} --load-pass-plugin=%plugin --pass-pipeline='builtin.module(convert-to-spirv{list-dialects})' \
// RUN:   2>&1 | FileCheck %s --check-prefix=LIST --match-full-lines
// LIST: Dialects that convert to SPIR-V: affine, arith, bufferization, cf, complex, func, gpu, index, linalg, math, memref, scf, tensor, toy, ub, vector
