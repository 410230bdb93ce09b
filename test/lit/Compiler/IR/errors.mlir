// RUN: tospirv-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{"tospirv.strategy" must be a #tospirv.strategy}}
module attributes {tospirv.strategy = 1} {}

// -----

// expected-error @below {{"tospirv.target" must be a string of JSON}}
module attributes {tospirv.target = 1} {}

// -----

// expected-error @below {{parse error}}
module attributes {tospirv.target = "{"} {}

// -----

func.func @no_kernel() {
  // expected-error @below {{@no_kernel is not a kernel}}
  tospirv.launch @no_kernel()
  return
}

// -----

tospirv.kernel @kernel {
^bb0:
}
func.func @two_counts(%n: index) {
  // expected-error @below {{needs three workgroup counts}}
  tospirv.launch @kernel[%n, %n]()
  return
}
