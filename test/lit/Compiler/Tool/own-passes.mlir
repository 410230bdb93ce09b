// Passes of a plugin, or upstream's, run at three points. Each run of test-double doubles the factor.
// DEFINE: %{compile} = tospirv-compile %s -o %t --load-pass-plugin=%build_dir/lib/HookPlugin.so
// DEFINE: %{run} = tospirv-run %t --input=2xf32=1,10

// RUN: %{compile} --program-passes=test-double 2>&1 | FileCheck %s --check-prefix=PROGRAM
// RUN: %{run} | grep -x 2xf32=6,60
// PROGRAM: remark: doubling in builtin.module

// The callee has been inlined by then.
// RUN: %{compile} --normal-form-passes=test-double,cse,test-double 2>&1 | FileCheck %s --check-prefix=NORMAL
// RUN: %{run} | grep -x 2xf32=12,120
// NORMAL-COUNT-2: remark: doubling in func.func
// NORMAL-NOT: remark:

// RUN: %{compile} --gpu-code-passes=test-double 2>&1 | FileCheck %s --check-prefix=GPU
// RUN: %{run} | grep -x 2xf32=6,60
// GPU: remark: doubling in gpu.module

// RUN: %{compile} --program-passes='func.func(test-double)' --normal-form-passes=test-double \
// RUN:   --gpu-code-passes='gpu.func(test-double)'
// RUN: %{run} | grep -x 2xf32=24,240

// RUN: not %{compile} --normal-form-passes=linalg-specialize-generic-ops 2>&1 | FileCheck %s --check-prefix=FORM
// FORM: own-passes.mlir:{{.*}} error: 'linalg.mul' op is not in normal form: it must be a linalg.generic

// RUN: not %{compile} --gpu-code-passes=no-such-pass 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: --gpu-code-passes: {{.*}}'no-such-pass' does not refer to a registered pass

// RUN: not %{compile} --program-passes='cse(' 2>&1 | FileCheck %s --check-prefix=SYNTAX
// SYNTAX: error: --program-passes: {{.*}}unbalanced parentheses

// RUN: not %{compile} --normal-form-passes=gpu-kernel-outlining 2>&1 | FileCheck %s --check-prefix=ANCHOR
// ANCHOR: error: {{.*}}'builtin.module'

// RUN: not %{compile} --load-pass-plugin=%t.missing.so 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: Could not load library '{{.*}}missing.so'

// RUN: not %{compile} --load-pass-plugin=%build_dir/lib/BackendPlugin.so 2>&1 | FileCheck %s --check-prefix=NO-PASSES
// NO-PASSES: error: Plugin entry point not found

// The failed runs have left the last bundle alone.
// RUN: %{run} | grep -x 2xf32=24,240

func.func private @factor() -> f32 {
  %three = arith.constant 3.0 : f32
  return %three : f32
}

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %factor = call @factor() : () -> f32
  %factors = linalg.fill ins(%factor : f32) outs(%x : tensor<2xf32>) -> tensor<2xf32>
  %y = linalg.mul ins(%x, %factors : tensor<2xf32>, tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
