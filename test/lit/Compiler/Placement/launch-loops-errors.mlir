// RUN: tospirv-opt %s --tospirv-launch-loops --verify-diagnostics

func.func @barrier(%n: index) {
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c1) to (%n) step (%c1) {
    // expected-error @below {{a parallel loop has no workgroup, so it can use neither gpu ops nor workgroup memory}}
    gpu.barrier
  }
  return
}
