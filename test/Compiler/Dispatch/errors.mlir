// RUN: tospirv-opt %s --split-input-file --verify-diagnostics --linalg-to-spirv

// expected-error @below {{'tensor<*xf32>' is unranked; give it a rank}}
func.func @unranked(%x: tensor<*xf32>) {
  return
}

// -----

// expected-error @below {{the elements of 'tensor<4xui8>' cannot be stored on a device}}
func.func @unsigned(%x: tensor<4xui8>) {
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

func.func @part_with_dense_type(%m: memref<8xf32>, %other: memref<4xf32>, %which: i1) {
  // expected-error @below {{a view of part of a memref needs a strided layout in its type}}
  %head = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1]
      : memref<8xf32> to memref<4xf32>
  %chosen = arith.select %which, %head, %other : memref<4xf32>
  linalg.exp ins(%chosen : memref<4xf32>) outs(%chosen : memref<4xf32>)
  return
}

// -----

func.func @unknown_to_the_host() {
  // expected-error @below {{'vector.print' can neither run on the host nor be made into a kernel}}
  vector.print str "hello"
  return
}
