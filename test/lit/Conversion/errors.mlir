// RUN: tospirv-opt %s --convert-to-spirv --split-input-file --verify-diagnostics

func.func @no_interface(%x: f32) {
  // expected-error@+1 {{cannot convert 'llvm.fneg' to SPIR-V: no ConvertToSPIRVPatternInterface is registered for the 'llvm' dialect}}
  %y = llvm.fneg %x : f32
  return
}

// -----

func.func @wide_index() -> index {
  // expected-error@+1 {{cannot convert 'arith.constant' to SPIR-V: an index has 32 bits, and this value needs more}}
  %c = arith.constant 5000000000 : index
  return %c : index
}

// -----

func.func @wide_indices() -> vector<2xindex> {
  // expected-error@+1 {{an index has 32 bits}}
  %c = arith.constant dense<[1, -5000000000]> : vector<2xindex>
  return %c : vector<2xindex>
}

// -----

func.func @wide_index_dialect() -> index {
  // expected-error@+1 {{cannot convert 'index.constant' to SPIR-V: an index has 32 bits}}
  %c = index.constant 4294967296
  return %c : index
}

// -----

// expected-error@+1 {{cannot convert 'memref.global' to SPIR-V: an index has 32 bits}}
memref.global "private" constant @table : memref<2xindex> = dense<[1, -2147483649]>
func.func @wide_global(%i: index) -> index {
  %table = memref.get_global @table : memref<2xindex>
  %x = memref.load %table[%i] : memref<2xindex>
  return %x : index
}

// -----

func.func @same_cases(%i: index, %m: memref<1xindex>) {
  // expected-error@+1 {{an index has 32 bits, so the cases 4294967295 and -1 are the same; remove one}}
  scf.index_switch %i
  case -1 {
    memref.store %i, %m[%i] : memref<1xindex>
    scf.yield
  }
  case 4294967295 {
    scf.yield
  }
  default {
    scf.yield
  }
  return
}

// -----

// expected-error@+1 {{cannot convert 'func.func' to SPIR-V: 'tensor<?xf32>' is a tensor; bufferize}}
func.func @tensor(%t: tensor<?xf32>) {
  return
}

// -----

// expected-error@+1 {{'tuple<i32>' has no SPIR-V type on this target}}
func.func @tuple(%t: tuple<i32>) {
  return
}

// -----

// expected-error@+1 {{'vector<[4]xf32>' is scalable}}
func.func @scalable(%v: vector<[4]xf32>) {
  return
}

// -----

// expected-error@+1 {{'vector<4294967296x4294967296xf32>' has more than 16384 elements}}
func.func @huge(%v: vector<4294967296x4294967296xf32>) {
  return
}

// -----

func.func @capability(%x: f32) -> f32 {
  // expected-error@+1 {{cannot convert 'gpu.subgroup_reduce' to SPIR-V: the op on 'f32' needs SPIR-V v1.3, which the target lacks}}
  %y = gpu.subgroup_reduce add %x : (f32) -> f32
  return %y : f32
}

// -----

func.func @cast(%x: f32) -> i32 {
  // expected-error@+1 {{a value is produced as ('f32') but used as ('i32')}}
  %y = builtin.unrealized_conversion_cast %x : f32 to i32
  return %y : i32
}

// -----

func.func @even(%n: i32) -> i32 {
  %r = func.call @odd(%n) : (i32) -> i32
  return %r : i32
}
func.func @odd(%n: i32) -> i32 {
  // expected-error@+1 {{the call to 'even' is recursive, and a shader has no stack}}
  %r = func.call @even(%n) : (i32) -> i32
  return %r : i32
}

// -----

gpu.module @m {
  func.func private @elsewhere()
  func.func @caller() {
    // expected-error@+1 {{'elsewhere' has no body, and a shader links to nothing}}
    func.call @elsewhere() : () -> ()
    return
  }
}

// -----

func.func @pointer(%p: i1) {
  // expected-error@+1 {{a shader has no function pointers}}
  %f = func.constant @pointer : (i1) -> ()
  // expected-error@+1 {{'(i1) -> ()' has no SPIR-V type}}
  %g = scf.if %p -> ((i1) -> ()) {
    scf.yield %f : (i1) -> ()
  } else {
    scf.yield %f : (i1) -> ()
  }
  func.call_indirect %g(%p) : (i1) -> ()
  return
}

// -----

// expected-error@+1 {{it never returns, and a shader must end}}
func.func @forever() {
  cf.br ^loop
^loop:
  cf.br ^loop
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @mapped(%m: memref<4xf32>, %x: f32) {
    // expected-error@+1 {{the loop is mapped to processors}}
    scf.forall (%i) in (4) {
      memref.store %x, %m[%i] : memref<4xf32>
    } {mapping = [#gpu.thread<x>]}
    return
  }
}

// -----

func.func @print(%x: f32) {
  // expected-error@+1 {{a shader prints through debug printf, which needs the extension}}
  vector.print %x : f32
  return
}

// -----

// expected-error@+1 {{the workgroup size of kernel 'k' is unknown}}
gpu.module @m { gpu.func @k() kernel { gpu.return } }

// -----

gpu.module @m {
  // expected-error@+1 {{the push constant 'vector<8xf32>' is not a vector that the target has}}
  gpu.func @k(%v: vector<8xf32> {tospirv.push_constant_offset = 0 : i32}) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error@+1 {{the size of the attribution 'memref<?xf32, 3>' is unknown}}
  gpu.func @k() workgroup(%t: memref<?xf32, 3>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error@+1 {{the workgroup attribution 'memref<4xf32>' has no memory space}}
  gpu.func @k() workgroup(%t: memref<4xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  func.func @helper() -> index {
    // expected-error@+1 {{the workgroup size is unknown here}}
    %n = gpu.block_dim x
    return %n : index
  }
}

// -----

gpu.module @m {
  gpu.func @k(%i: index, %x: f32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // expected-error@+1 {{workgroup memory needs a static size}}
    %t = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %v = memref.view %t[%i][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<f32, #gpu.address_space<workgroup>>
    memref.store %x, %v[] : memref<f32, #gpu.address_space<workgroup>>
    gpu.return
  }
}

// -----

#maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
func.func @contraction(%x: f32) -> f32 {
  %a = vector.broadcast %x : f32 to vector<65x65xf32>
  // expected-error@+1 {{it would unroll to more than 262144 multiplications}}
  %c = vector.contract {indexing_maps = #maps, iterator_types = ["parallel", "parallel", "reduction"]}
      %a, %a, %a : vector<65x65xf32>, vector<65x65xf32> into vector<65x65xf32>
  %r = vector.extract %c[1, 1] : f32 from vector<65x65xf32>
  return %r : f32
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @divergent(%takes_part: i1, %x: i32) {
    scf.if %takes_part {
      // expected-error@+1 {{which all invocations of the workgroup must reach; mark it uniform if they do}}
      %0 = gpu.all_reduce add %x {} : (i32) -> i32
    }
    return
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle], []>, #spirv.resource_limits<>>} {
  func.func @cluster(%x: i32) -> i32 {
    // expected-error@+1 {{this reduction needs the capabilities GroupNonUniformShuffle and GroupNonUniformBallot}}
    %0 = gpu.subgroup_reduce add %x cluster(size = 4) : (i32) -> i32
    return %0 : i32
  }
}
