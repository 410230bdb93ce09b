// DEFINE: %{run} = tospirv-opt --pass-pipeline='builtin.module(tospirv.kernel(tospirv-rotate-loops))'
// RUN: sed 's/KIND/cpu/; s/LIMIT/0/' %s | %{run} | FileCheck %s

// RUN: sed 's/KIND/gpu/; s/LIMIT/0/' %s | %{run} | FileCheck %s --check-prefix=KEPT
// RUN: sed 's/KIND/cpu/; s/LIMIT/65535/' %s | %{run} | FileCheck %s --check-prefix=KEPT
// KEPT-NOT: tests_last

module attributes {tospirv.target = #tospirv.target<{device_kind = "KIND", quirks = {max_loop_iterations = LIMIT}}, index_bitwidth = 32>} {
  tospirv.kernel @kernel {
    gpu.module @code {
      // CHECK: gpu.func @kernel(%[[END:.*]]: index)
      gpu.func @kernel(%end: index) kernel {
        %c1 = arith.constant 1 : index
        %c8 = arith.constant 8 : index
        // CHECK-NOT: scf.if
        // CHECK: scf.for
        // CHECK-NEXT: tospirv.tests_last
        scf.for %i = %c1 to %c8 step %c1 {
        }
        // A loop that may be empty is not entered.
        // CHECK: %[[ENTERS:.*]] = arith.cmpi s{{[lg]}}t, {{.*}}%[[END]]
        // CHECK-NEXT: scf.if %[[ENTERS]]
        // CHECK-NEXT: scf.for
        // CHECK-NEXT: tospirv.tests_last
        scf.for %i = %c1 to %end step %c1 {
        }
        gpu.return
      }
    }
  }
}
