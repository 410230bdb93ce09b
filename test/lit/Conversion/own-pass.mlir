// A pass of one's own has the dialects loaded whose ops the hooks create, if it calls
// registerConvertToSPIRVDependentDialectLoading. The two passes differ only in that call, and the
// input has no op that would load arith.
// DEFINE: %{run} = tospirv-opt %s --load-dialect-plugin=%build_dir/lib/RecordPlugin.so
// RUN: %{run} --pass-pipeline='builtin.module(record-own-pass)' | FileCheck %s
// RUN: %{run} --pass-pipeline='builtin.module(record-forgetful-pass)' --verify-diagnostics

!pair = !record.of<"struct", tuple<f32, f32>>

// CHECK-COUNT-2: arith.addf
// expected-error@+1 {{arith is not loaded}}
module {
  %x = record.zero : () -> !pair
  %y = record.add %x, %x : (!pair, !pair) -> !pair
}
