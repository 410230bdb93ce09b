// RUN: tospirv-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{"tospirv.strategy" must be a #tospirv.strategy}}
module attributes {tospirv.strategy = 1} {}

// -----

// expected-error @below {{"tospirv.target" must be a #tospirv.target}}
module attributes {tospirv.target = 1} {}

// -----

// expected-error @below {{limits.storage_buffers has 1, but must be at least 4}}
module attributes {tospirv.target = #tospirv.target<{limits = {storage_buffers = 1}}, index_bitwidth = 32>} {}

// -----

func.func @no_kernel() {
  // expected-error @below {{@no_kernel is not a kernel}}
  tospirv.launch @no_kernel()
  return
}

// -----

// expected-error @below {{must hold either @body or a gpu.module with a kernel}}
tospirv.kernel @kernel {
^bb0:
}
