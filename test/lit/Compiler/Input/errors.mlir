// RUN: tospirv-opt %s --split-input-file --verify-diagnostics --linalg-to-spirv

// expected-error @below {{'tensor<*xf32>' is unranked; give it a rank}}
func.func @unranked(%x: tensor<*xf32>) {
  return
}

// -----

// expected-error @below {{the elements of 'tensor<4xi128>' cannot be stored on a device}}
func.func @wide(%x: tensor<4xi128>) {
  return
}

// -----

// expected-error @below {{has an encoding; tensors must be dense}}
func.func @encoded(%x: tensor<4xf32, "sparse">) {
  return
}

// -----

// expected-error @below {{is not strided}}
func.func @tiled(%m: memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>) {
  return
}

// -----

func.func @too_large() -> tensor<4000000000x4000000000x4xf32> {
  // expected-error @below {{is too large: the limit is 2147483647 elements}}
  %t = tensor.empty() : tensor<4000000000x4000000000x4xf32>
  return %t : tensor<4000000000x4000000000x4xf32>
}

// -----

func.func private @elsewhere()
func.func @external() {
  // expected-error @below {{cannot inline the call to @elsewhere: it must have a body}}
  func.call @elsewhere() : () -> ()
  return
}

// -----

func.func @recursive(%again: i1) {
  scf.if %again {
    // expected-error @below {{cannot inline the call to @recursive}}
    func.call @recursive(%again) : (i1) -> ()
  }
  return
}

// -----

func.func @allocation_with_layout() {
  // expected-error @below {{an allocation must have the identity layout}}
  %m = memref.alloc() : memref<4xf32, strided<[2]>>
  return
}

// -----

// expected-error @below {{a public function cannot take or return 'vector<4xf32>'}}
func.func @vector_argument(%v: vector<4xf32>) {
  return
}

// -----

// expected-error @below {{callers pass dense row-major arrays}}
func.func @column_major(%m: memref<4x4xf32, strided<[1, 4]>>) {
  return
}

// -----

// expected-error @below {{the function never returns}}
func.func @unreachable() {
  ub.unreachable
}

// -----

// expected-error @below {{a global must be a tensor of static shape with an initial value}}
ml_program.global private mutable @state : tensor<?xf32>
func.func @dynamic_global() -> tensor<?xf32> {
  %t = ml_program.global_load @state : tensor<?xf32>
  return %t : tensor<?xf32>
}

// -----

ml_program.global private mutable @state(dense<0.0> : tensor<4xf32>) : tensor<4xf32>
func.func @global_with_tokens() -> tensor<4xf32> {
  // expected-error @below {{only plain loads and stores may use a global}}
  %t, %token = ml_program.global_load_graph @state ordering(() -> !ml_program.token) : tensor<4xf32>
  return %t : tensor<4xf32>
}

// -----

// expected-error @below {{'llvm.func' is not supported at the top of a program}}
llvm.func @foreign() {
  llvm.return
}

// -----

// expected-error @below {{nothing to compile: no public function and no kernel}}
module {
  func.func private @hidden() {
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel() kernel {
      gpu.return
    }
  }
  func.func @asynchronous() {
    %n = arith.constant 1 : index
    // expected-error @below {{only a synchronous launch of a gpu.func, without clusters, is supported}}
    %token = gpu.launch_func async @kernels::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

func.func @carried_vector(%m: memref<8xf32>, %n: index) {
  %first = arith.constant 0 : index
  // expected-error @below {{a value of type 'vector<8xf32>' cannot pass from the host to a kernel}}
  %v = vector.load %m[%n] : memref<8xf32>, vector<8xf32>
  %scratch = memref.alloc(%n) : memref<?xf32>
  vector.store %v, %scratch[%first] : memref<?xf32>, vector<8xf32>
  %w = memref.load %scratch[%n] : memref<?xf32>
  memref.store %w, %m[%n] : memref<8xf32>
  return
}

// -----

func.func @slice_in_body(%a: tensor<4x8xf32>) -> tensor<4xf32> {
  %r = tensor.generate {
  ^bb0(%i: index):
    // expected-error @below {{'tensor.extract_slice' cannot work on a tensor inside a kernel}}
    %row = tensor.extract_slice %a[%i, 0] [1, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
    %v = tensor.extract %row[%i] : tensor<8xf32>
    tensor.yield %v : f32
  } : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

func.func @vector_into_tensor(%a: tensor<8xf32>) -> tensor<8xf32> {
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %r = tensor.generate {
  ^bb0(%i: index):
    // expected-error @below {{'vector.transfer_write' cannot work on a tensor inside a kernel}}
    %written = vector.transfer_write %ones, %a[%i] : vector<4xf32>, tensor<8xf32>
    %x = tensor.extract %written[%i] : tensor<8xf32>
    tensor.yield %x : f32
  } : tensor<8xf32>
  return %r : tensor<8xf32>
}

// -----

func.func @shared_in_loop(%a: memref<16xf32>, %k: index) {
  affine.parallel (%i) = (0) to (16) {
    // expected-error @below {{a parallel loop has no workgroup}}
    %t = memref.alloc() : memref<4xf32, #gpu.address_space<workgroup>>
    %v = memref.load %t[%k] : memref<4xf32, #gpu.address_space<workgroup>>
    memref.store %v, %a[%i] : memref<16xf32>
  }
  return
}

// -----

func.func @barrier_in_loop(%a: memref<10xf32>, %v: f32) {
  scf.forall (%i) in (10) {
    memref.store %v, %a[%i] : memref<10xf32>
    // expected-error @below {{a parallel loop has no workgroup}}
    gpu.barrier
  }
  return
}

// -----

func.func @taken() {
  return
}
gpu.module @kernels {
  // expected-error @below {{keeps its name, but 'taken' is taken}}
  gpu.func @taken() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

func.func @workgroup_memory_of_the_host(%x: f32) {
  %c1 = arith.constant 1 : index
  %tile = memref.alloc() : memref<1xf32, 3>
  // expected-error @below {{'linalg.fill' uses the memory of a workgroup or an invocation outside the gpu.launch}}
  linalg.fill ins(%x : f32) outs(%tile : memref<1xf32, 3>)
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %x, %tile[%tx] : memref<1xf32, 3>
    gpu.terminator
  }
  return
}

// -----

// expected-error @below {{cannot be passed to a gpu.launch; allocate it in the launch}}
func.func @workgroup_memory_of_the_caller(%tile: memref<1xf32, 3>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %x, %tile[%tx] : memref<1xf32, 3>
    gpu.terminator
  }
  return
}

// -----

func.func @workgroup_memory_of_another_launch(%x: memref<1xf32>) {
  %c1 = arith.constant 1 : index
  %tile = memref.alloc() : memref<1xf32, 3>
  // expected-error @below {{this launch reads the memory of a workgroup or an invocation, but never writes it}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %v = memref.load %tile[%tx] : memref<1xf32, 3>
    memref.store %v, %x[%tx] : memref<1xf32>
    gpu.terminator
  }
  return
}

// -----

func.func @view_of_a_tensor_that_changes(%x: memref<4xf32>) {
  %c1 = arith.constant 1 : index
  %t = bufferization.to_tensor %x : memref<4xf32> to tensor<4xf32>
  %tail = tensor.extract_slice %t[2] [2] [1] : tensor<4xf32> to tensor<2xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // expected-error @below {{this reads a view of a tensor whose memref the same kernel writes}}
    %v = tensor.extract %tail[%tx] : tensor<2xf32>
    memref.store %v, %x[%tx] : memref<4xf32>
    gpu.terminator
  }
  return
}

// -----

func.func @workgroup_memory_of_a_parallel_loop(%x: f32) {
  %tile = memref.alloc() : memref<4xf32, 3>
  scf.forall (%i) in (4) {
    // expected-error @below {{a parallel loop has no workgroup}}
    memref.store %x, %tile[%i] : memref<4xf32, 3>
  }
  return
}

// -----

func.func @chosen_tensor_that_changes(%x: memref<4xf32>, %y: tensor<4xf32>, %c: i1, %v: f32) -> tensor<4xf32> {
  %t = bufferization.to_tensor %x : memref<4xf32> to tensor<4xf32>
  // expected-error @below {{this may give the tensor of a memref that is written afterwards}}
  %r = arith.select %c, %t, %y : tensor<4xf32>
  linalg.fill ins(%v : f32) outs(%x : memref<4xf32>)
  return %r : tensor<4xf32>
}

// -----

func.func @divisor_of_an_atomic(%x: memref<1xi32>, %n: i32) {
  scf.forall (%i) in (1) {
    %old = memref.generic_atomic_rmw %x[%i] : memref<1xi32> {
    ^bb0(%v: i32):
      // expected-error @below {{a divisor that may be zero must be computed before the 'memref.generic_atomic_rmw'}}
      %q = arith.divsi %n, %v : i32
      memref.atomic_yield %q : i32
    }
  }
  return
}

// -----

func.func @memory_of_the_conversion(%a: memref<128xf32>) {
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  // expected-error @below {{the kernel uses 16896 bytes of workgroup memory, but the target has 16384}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1)
             workgroup(%s : memref<4096xf32, #gpu.address_space<workgroup>>) {
    %v = memref.load %s[%i] : memref<4096xf32, #gpu.address_space<workgroup>>
    %r = gpu.all_reduce add %v uniform {} : (f32) -> f32
    memref.store %r, %a[%i] : memref<128xf32>
    gpu.terminator
  }
  return
}
