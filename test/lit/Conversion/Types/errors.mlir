// RUN: tospirv-opt %s --convert-to-spirv --split-input-file --verify-diagnostics

func.func @wide_atomic(%buffer: memref<4xi64>, %at: index, %value: i64) {
  // expected-error @+1 {{cannot convert 'memref.atomic_rmw' to SPIR-V: an atomic update of 'i64' needs the capability Int64Atomics, which the target lacks; update a 32-bit element, or use a target that has it}}
  %old = memref.atomic_rmw addi %value, %buffer[%at] : (i64, memref<4xi64>) -> i64
  return
}

// -----

// expected-error @+1 {{cannot convert 'func.func' to SPIR-V: the target lacks 'i64'}}
func.func @wide_uniform(%value: i64 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), Uniform>})
    attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
  return
}

// -----

func.func @double_atomic(%buffer: memref<4xf64>, %at: index, %value: f64) {
  // expected-error @+1 {{cannot convert 'memref.atomic_rmw' to SPIR-V: an atomic update of 'f64' needs the capability Int64Atomics}}
  %old = memref.atomic_rmw addf %value, %buffer[%at] : (f64, memref<4xf64>) -> f64
  return
}

// -----

func.func @too_wide(%x: i8) -> i8 {
  // expected-error @+1 {{cannot convert 'arith.extui' to SPIR-V: 'i128' is wider than 64 bits}}
  %wide = arith.extui %x : i8 to i128
  %square = arith.muli %wide, %wide : i128
  %narrow = arith.trunci %square : i128 to i8
  return %narrow : i8
}

// -----

// expected-error @+1 {{has no bits}}
func.func @no_bits(%m: memref<8xi0>, %i: index) {
  %0 = memref.load %m[%i] : memref<8xi0>
  memref.store %0, %m[%i] : memref<8xi0>
  return
}

// -----

// expected-error @+1 {{no op can take the integers of 'memref<8xcomplex<i8>>' apart}}
func.func @complex_integers(%m: memref<8xcomplex<i8>>, %i: index) {
  %0 = memref.load %m[%i] : memref<8xcomplex<i8>>
  memref.store %0, %m[%i] : memref<8xcomplex<i8>>
  return
}
