// DEFINE: %{run} = tospirv-opt --pass-pipeline='builtin.module(tospirv.kernel(tospirv-assert-loops-ran))'
// RUN: sed s/LIMIT/1000/ %s | %{run} | FileCheck %s

// Neither a target without a limit nor one whose limit the loop keeps pays for the check.
// RUN: sed s/LIMIT/0/ %s | %{run} | FileCheck %s --check-prefix=FREE
// RUN: sed s/LIMIT/65535/ %s | %{run} | FileCheck %s --check-prefix=FREE

// CHECK: gpu.block_id z
// CHECK: %[[COUNT:.*]] = scf.for
// CHECK: %[[WHOLE:.*]] = arith.cmpi eq, %[[COUNT]]
// CHECK-NEXT: cf.assert %[[WHOLE]], "{{.*}} stops an invocation after 1000 iterations
// CHECK-NEXT: gpu.return

// FREE: scf.for
// FREE-NEXT: }
// FREE-NEXT: gpu.return
module attributes {tospirv.target = #tospirv.target<{quirks = {max_loop_iterations = LIMIT}}, index_bitwidth = 32>} {
  tospirv.kernel @kernel {
    func.func @workgroups() -> (index, index, index) {
      %c1 = arith.constant 1 : index
      return %c1, %c1, %c1 : index, index, index
    }
    gpu.module @code {
      gpu.func @kernel() kernel {
        %c1 = arith.constant 1 : index
        %end = arith.constant 2000 : index
        scf.for %i = %c1 to %end step %c1 {
        }
        gpu.return
      }
    }
  }
}
