// RUN: tospirv-opt %s --convert-to-spirv --split-input-file --verify-diagnostics

func.func @unbounded(%n: index, %x: f32) {
  // expected-error@+1 {{cannot convert 'memref.alloca' to SPIR-V: the size of 'memref<?xf32>' has no known bound}}
  %t = memref.alloca(%n) : memref<?xf32>
  memref.store %x, %t[%n] : memref<?xf32>
  return
}

// -----

// The bounds of a loop say nothing of the values that it carries.
func.func @carried(%first: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 iter_args(%n = %first) -> index {
    // expected-error@+1 {{the size of 'memref<?xf32>' has no known bound}}
    %t = memref.alloca(%n) : memref<?xf32>
    memref.store %x, %t[%i] : memref<?xf32>
    scf.yield %n : index
  }
  return
}

// -----

func.func @size(%m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  // expected-error@+1 {{the shape of 'memref<?xindex, #spirv.storage_class<StorageBuffer>>' is unknown in the shader}}
  %n = memref.dim %m, %c0 : memref<?xindex>
  memref.store %n, %m[%c0] : memref<?xindex>
  return
}

// -----

func.func @chosen_size(%a: memref<?xindex>, %b: memref<?xindex>, %p: i1) {
  %c0 = arith.constant 0 : index
  %m = arith.select %p, %a, %b : memref<?xindex>
  // expected-error@+1 {{is unknown in the shader}}
  %n = memref.dim %m, %c0 : memref<?xindex>
  memref.store %n, %m[%c0] : memref<?xindex>
  return
}

// -----

func.func @strides(%m: memref<?x?xf32>, %i: index, %x: f32) {
  // expected-error@+1 {{the strides or the offset of 'memref<?x?xf32, #spirv.storage_class<StorageBuffer>>' are unknown}}
  memref.store %x, %m[%i, %i] : memref<?x?xf32>
  return
}

// -----

func.func @chosen_strides(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %p: i1, %i: index, %x: f32) {
  // expected-error@+1 {{cannot convert 'arith.select' to SPIR-V: the strides or the offset of}}
  %m = arith.select %p, %a, %b : memref<?x?xf32>
  memref.store %x, %m[%i, %i] : memref<?x?xf32>
  return
}

// -----

func.func @chosen_rank(%a: memref<4xf32>, %b: memref<8xf32>, %p: i1, %i: index, %x: f32) {
  %c = memref.cast %a : memref<4xf32> to memref<*xf32>
  %d = memref.cast %b : memref<8xf32> to memref<*xf32>
  // expected-error@+1 {{it chooses an unranked memref at run time}}
  %u = arith.select %p, %c, %d : memref<*xf32>
  %m = memref.cast %u : memref<*xf32> to memref<?xf32>
  memref.store %x, %m[%i] : memref<?xf32>
  return
}

// -----

func.func @chosen_pointer(%a: memref<4xf32>, %b: memref<4xf32>, %p: i1) -> memref<4xf32> {
  // expected-error@+1 {{it chooses a memref at run time for an op that needs a pointer}}
  %m = arith.select %p, %a, %b : memref<4xf32>
  return %m : memref<4xf32>
}

// -----

func.func private @make() -> memref<f32>
func.func @chosen_foreign(%a: memref<f32>, %p: i1, %x: f32) {
  %b = func.call @make() : () -> memref<f32>
  // expected-error@+1 {{memrefs that are neither arguments, allocations nor globals}}
  %m = arith.select %p, %a, %b : memref<f32>
  memref.store %x, %m[] : memref<f32>
  return
}

// -----

func.func @heap(%lo: index, %n: index, %x: f32) {
  %first = memref.alloc() : memref<f32>
  %last = scf.for %i = %lo to %n step %n iter_args(%old = %first) -> memref<f32> {
    // expected-error@+1 {{the allocation outlives its iteration of the loop}}
    %new = memref.alloc() : memref<f32>
    memref.store %x, %old[] : memref<f32>
    scf.yield %new : memref<f32>
  }
  return
}

// -----

func.func @returned() -> memref<4xf32> {
  // expected-error@+1 {{the allocation leaves its function}}
  %t = memref.alloc() : memref<4xf32>
  return %t : memref<4xf32>
}

// -----

// expected-error@+1 {{is accessed through types that share no layout}}
func.func @mixed(%m: memref<8xi8>, %i: index, %x: i32, %y: i8) {
  %v = memref.view %m[%i][] : memref<8xi8> to memref<i32>
  %old = memref.atomic_rmw addi %x, %v[] : (i32, memref<i32>) -> i32
  memref.store %y, %m[%i] : memref<8xi8>
  return
}

// -----

// expected-error@+1 {{takes 4 GiB or more, and indices have 32 bits}}
func.func @large(%m: memref<65536x65536xf32>) {
  return
}

// -----

// expected-error@+1 {{the memory space of 'memref<4xf32, 77>' has no storage class}}
func.func @space(%m: memref<4xf32, 77>) {
  return
}

// -----

// expected-error@+1 {{'g' is only declared, and a shader links to nothing}}
memref.global "private" constant @g : memref<4xf32>

// -----

// expected-error@+1 {{a shader cannot own 'memref<4xf32>', which all invocations could write}}
memref.global "private" @g : memref<4xf32> = dense<0.0>

// -----

// expected-error@+1 {{a variable can have an initial value only if it is private}}
memref.global "private" @g : memref<4xf32, 3> = dense<0.0>

// -----

// expected-error@+1 {{a constant in a shader has at most 65532 elements}}
memref.global "private" constant @g : memref<70000xf32> = dense<0.0>
func.func @table(%i: index) -> f32 {
  %t = memref.get_global @g : memref<70000xf32>
  %x = memref.load %t[%i] : memref<70000xf32>
  return %x : f32
}

// -----

// expected-error@+1 {{its initial value cannot be read as}}
memref.global "private" constant @g : memref<2x2xf32> = dense_resource<__elided__>
func.func @elided(%i: index) -> f32 {
  %t = memref.get_global @g : memref<2x2xf32>
  %x = memref.load %t[%i, %i] : memref<2x2xf32>
  return %x : f32
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @grow(%m: memref<4xf32>, %i: index, %x: f32) {
    // expected-error@+1 {{a shader has no heap; allocate the largest size at once}}
    %t = memref.realloc %m : memref<4xf32> to memref<8xf32>
    memref.store %x, %t[%i] : memref<8xf32>
    return
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @address(%m: memref<4xf32>) -> index {
    // expected-error@+1 {{a logical pointer has no address}}
    %p = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
    return %p : index
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @view(%m: memref<8xf32>) -> memref<4xf32, strided<[1], offset: 4>> {
    // expected-error@+1 {{a logical pointer cannot be offset}}
    %v = memref.subview %m[4] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 4>>
    return %v : memref<4xf32, strided<[1], offset: 4>>
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  // expected-error@+1 {{an initial value has no place in a layout}}
  memref.global constant @spread : memref<2x2xf32, strided<[30000, 1]>> = dense<[[1.0, 2.0], [3.0, 4.0]]>
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  // expected-error@+1 {{its initial value cannot be read as}}
  memref.global constant @short : memref<2x2xf32> = dense_resource<short>
}
{-# dialect_resources: {builtin: {short: "0x040000000000803F00000040"}} #-}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @misaligned(%bytes: memref<16xi8>, %i: index) -> i32 {
    %c2 = arith.constant 2 : index
    %words = memref.view %bytes[%c2][] : memref<16xi8> to memref<2xi32>
    // expected-error@+1 {{its view starts at byte 2, and a pointer cannot be cast; align it to 4 bytes}}
    %0 = memref.load %words[%i] : memref<2xi32>
    return %0 : i32
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @ranks(%m: memref<8xf32>, %i: index, %mask: vector<2x2xi1>, %v: vector<2x2xf32>) {
    // expected-error@+1 {{have all of the vector's dimensions}}
    vector.maskedstore %m[%i], %mask, %v : memref<8xf32>, vector<2x2xi1>, vector<2x2xf32>
    return
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @bitcast(%m: memref<8xi32>, %i: index) -> f32 {
    // expected-error@+1 {{cannot convert 'arith.bitcast' to SPIR-V}}
    %floats = arith.bitcast %m : memref<8xi32> to memref<8xf32>
    %0 = memref.load %floats[%i] : memref<8xf32>
    return %0 : f32
  }
}
