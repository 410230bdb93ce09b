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

// -----

// expected-error @below {{an index in a kernel must have 32 bits}}
module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 64>} {}

// -----

// expected-error @below {{expected 'clamps' or 'fallbacks'}}
module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32, fast>} {}

// -----

// expected-error @below {{has an ABI, and so cannot hold a func.func}}
tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [1, 1, 1]>} {
  func.func @body(%n: index) {
    return
  }
}

// -----

// expected-error @below {{needs a workgroup size of three numbers}}
tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [1]>} {
^bb0:
}

// -----

// expected-error @below {{needs one block in @body}}
tospirv.kernel @kernel {
  func.func private @body()
}

// -----

// expected-error @below {{cannot state its workgroup memory before its ABI}}
tospirv.kernel @kernel attributes {workgroup_memory = 16 : i32} {
  func.func @body(%n: index) {
    return
  }
}

// -----

// expected-error @below {{cannot hold a function @other}}
tospirv.kernel @kernel {
  func.func @body(%n: index) {
    return
  }
  func.func private @other()
}

// -----

// expected-error @below {{needs the type '(index) -> i1' for @rows_fit}}
tospirv.kernel @kernel {
  func.func @body(%n: index) {
    return
  }
  func.func private @rows_fit()
}

// -----

// expected-error @below {{has a fallback @missing that is not a kernel}}
tospirv.kernel @kernel attributes {fallback = @missing} {
  func.func @body(%n: index) {
    return
  }
}

// -----

tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [1, 1, 1]>} {
^bb0:
}
func.func @main() {
  // expected-error @below {{cannot run a kernel that has an ABI}}
  tospirv.launch @kernel()
  return
}

// -----

tospirv.kernel @kernel {
  func.func @body(%n: index) {
    return
  }
}
func.func @main(%x: i32) {
  // expected-error @below {{has arguments that do not suit ('index')}}
  tospirv.launch @kernel(%x) : i32
  return
}

// -----

tospirv.kernel @kernel {
  func.func @body(%n: index) {
    return
  }
}
func.func @main(%n: index) {
  // expected-error @below {{@kernel is not a kernel with an ABI}}
  tospirv.dispatch @kernel[%n, %n, %n]()
  return
}

// -----

tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [1, 1, 1]>} {
^bb0:
}
func.func @main(%n: index) {
  // expected-error @below {{needs 3 workgroup counts, 0 arrays, 0 push constants and 0 offsets}}
  tospirv.dispatch @kernel[%n]()
  return
}

// -----

func.func @main(%x: i32) {
  // expected-error @below {{needs an identity of the type of each result}}
  %0 = tospirv.combine (%x), (%x) : i32 identity [0 : i64] {
  ^bb0(%a: i32, %b: i32):
    tospirv.yield %a : i32
  }
  return
}

// -----

func.func @main(%x: i32) {
  // expected-error @below {{needs an argument of its region for each operand}}
  %0 = tospirv.combine (%x), (%x) : i32 identity [0 : i32] {
  ^bb0(%a: i32):
    tospirv.yield %a : i32
  }
  return
}

// -----

func.func @main(%x: i32) {
  // expected-error @below {{must end with a tospirv.yield of its results}}
  %0 = tospirv.combine (%x), (%x) : i32 identity [0 : i32] {
  ^bb0(%a: i32, %b: i32):
    tospirv.yield %a, %b : i32, i32
  }
  return
}

// -----

func.func @main(%x: i32) {
  %0 = tospirv.combine (%x), (%x) : i32 identity [0 : i32] {
  ^bb0(%a: i32, %b: i32):
    // expected-error @below {{has effects, which a merge of states cannot}}
    %m = memref.alloc() : memref<i32>
    tospirv.yield %a : i32
  }
  return
}

// -----

// expected-error @below {{has fallbacks that form a cycle}}
tospirv.kernel @kernel attributes {fallback = @kernel} {
  func.func @body() {
    return
  }
}

// -----

func.func @too_few_sizes(%x: tensor<4xf32>, %n: index) {
  // expected-error @below {{needs a size for each dimension of its result}}
  %y = tospirv.reshape %x[%n] : tensor<4xf32> to tensor<?x?xf32>
  return
}

// -----

func.func @too_few_values(%x: i32) {
  // expected-error @below {{needs a value for each element of its result}}
  %y = tospirv.write %x : (i32) -> tensor<2xi32>
  return
}
