// RUN: split-file %s %t
// RUN: tospirv-opt %t/bindings.mlir --convert-to-spirv=convert-gpu-modules=true --finish-spirv | FileCheck %s --implicit-check-not='bind(' --implicit-check-not=OpArrayLength
// RUN: tospirv-opt %t/constants.mlir --convert-to-spirv=convert-gpu-modules=true --finish-spirv | FileCheck %s --check-prefix=CONSTANTS
// RUN: tospirv-opt %t/errors.mlir --convert-to-spirv=convert-gpu-modules=true --split-input-file --verify-diagnostics
// RUN: not tospirv-compile %t/exported.mlir -o %t/bundle 2>&1 | FileCheck %s --check-prefix=EXPORTED

// test/execution/types/test_kernel_arguments.py executes such kernels.

//--- bindings.mlir
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>] {
  // Neither of these needs a number from the host, so neither gets a layout buffer.
  // CHECK: @by_hand_arg_0 bind(0, 0)
  // CHECK: @by_hand_arg_1 bind(0, 1)
  gpu.func @by_hand(%m: memref<?x?xi32>, %n: index) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %v = memref.reinterpret_cast %m to offset: [0], sizes: [%n, %n], strides: [%n, 1] : memref<?x?xi32> to memref<?x?xi32>
    %x = arith.constant 1 : i32
    linalg.fill ins(%x : i32) outs(%v : memref<?x?xi32>)
    gpu.return
  }
  // CHECK: @collapsed_arg_0 bind(0, 0)
  gpu.func @collapsed(%m: memref<?x?xi32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %v = memref.collapse_shape %m [[0, 1]] : memref<?x?xi32> into memref<?xi32>
    %i = gpu.thread_id x
    %x = arith.constant 1 : i32
    memref.store %x, %v[%i] : memref<?xi32>
    gpu.return
  }
  // The layout buffer comes after the highest binding.
  // CHECK: @stated_arg_0 bind(0, 7)
  // CHECK: @stated_arg_1 bind(0, 8) {non_writable}
  gpu.func @stated(%m: memref<?x?xi32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 7)>}) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %x = arith.constant 1 : i32
    linalg.fill ins(%x : i32) outs(%m : memref<?x?xi32>)
    gpu.return
  }
  // CHECK: @length_arg_0 bind(0, 0)
  // CHECK: @length_arg_1 bind(0, 0)
  // CHECK: OpArrayLength
  gpu.func @length(%m: memref<?xi32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %x = arith.constant 1 : i32
    linalg.fill ins(%x : i32) outs(%m : memref<?xi32>)
    gpu.return
  }
  // A base buffer has no fixed length.
  // CHECK: @base_arg_0 bind(0, 0) {{.*}}rtarray
  gpu.func @base(%m: memref<i32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %v = memref.reinterpret_cast %m to offset: [3], sizes: [8], strides: [1] : memref<i32> to memref<8xi32, strided<[1], offset: 3>>
    %x = arith.constant 1 : i32
    linalg.fill ins(%x : i32) outs(%v : memref<8xi32, strided<[1], offset: 3>>)
    gpu.return
  }
  // CHECK: @promoted_arg_0 bind(0, 1)
  gpu.func @promoted(%tile: memref<8xi32, #gpu.address_space<workgroup>>, %m: memref<8xi32>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    memref.copy %m, %tile : memref<8xi32> to memref<8xi32, #gpu.address_space<workgroup>>
    gpu.return
  }
}

//--- constants.mlir
#abi = #spirv.interface_var_abi<(0, 20), StorageBuffer>
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  // Only %bound, %start and %at are built in. The others are data, are only compared, have a stated
  // binding, or are too large for an index.
  // CONSTANTS-LABEL: spirv.module @__spv__host_kernel_0
  // CONSTANTS: addressof @host_kernel_arg_1
  // CONSTANTS-NOT: addressof
  // CONSTANTS: addressof @host_kernel_arg_5
  // CONSTANTS: addressof @host_kernel_arg_6
  // CONSTANTS: addressof @host_kernel_arg_7
  // CONSTANTS: addressof @host_kernel_arg_8
  // CONSTANTS: addressof @host_kernel_arg_9
  // CONSTANTS: spirv.Constant 41
  // CONSTANTS: spirv.Constant 42
  // CONSTANTS: spirv.Constant 43
  gpu.module @host_kernel_0 {
    gpu.func @host_kernel(%m: memref<?xindex>, %f: memref<?xf32>, %bound: i32, %start: index, %at: index, %data: index,
                          %limit: index, %placed: index {spirv.interface_var_abi = #abi}, %x: f32, %large: index) kernel {
      %i = gpu.thread_id x
      %c1 = arith.constant 1 : i32
      %end = scf.for %j = %c1 to %bound step %c1 iter_args(%offset = %start) -> index : i32 {
        memref.store %data, %m[%offset] : memref<?xindex>
        %next = arith.addi %offset, %at : index
        scf.yield %next : index
      }
      %inside = arith.cmpi ult, %i, %limit : index
      scf.if %inside {
        memref.store %x, %f[%placed] : memref<?xf32>
        memref.store %x, %f[%large] : memref<?xf32>
      }
      gpu.return
    }
  }
  // Outlining would have named the module otherwise, so a host may mean to pass another index.
  // It cannot pass a tensor.
  // CONSTANTS-LABEL: spirv.module @__spv__kernels
  // CONSTANTS-NOT: spirv.Constant 42
  // CONSTANTS: spirv.Constant 2.0
  // CONSTANTS-NOT: spirv.Constant 42
  // CONSTANTS: spirv.ExecutionMode @host_kernel "LocalSize", 4, 1, 1
  gpu.module @kernels {
    gpu.func @host_kernel(%f: memref<?xf32>, %i: index, %table: tensor<64xf32>) kernel {
      %x = tensor.extract %table[%i] : tensor<64xf32>
      memref.store %x, %f[%i] : memref<?xf32>
      gpu.return
    }
  }
  // CONSTANTS-LABEL: spirv.module @__spv__views
  // CONSTANTS: bind(0, 0) {aliased}
  // CONSTANTS-NEXT: bind(0, 1) :
  // CONSTANTS-NEXT: bind(0, 2) {aliased}
  gpu.module @views {
    gpu.func @k(%a: memref<?xf32>, %b: memref<f32>, %c: memref<4xf32, strided<[1], offset: 1>>) kernel {
      %i = gpu.thread_id x
      %x = memref.load %a[%i] : memref<?xf32>
      memref.store %x, %b[] : memref<f32>
      memref.store %x, %c[%i] : memref<4xf32, strided<[1], offset: 1>>
      gpu.return
    }
  }
  func.func @host(%m: memref<?xindex>, %f: memref<?xf32>, %g: memref<f32>) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c41 = arith.constant 41 : i32
    %c42 = arith.constant 42 : index
    %c43 = arith.constant 43 : index
    %large = arith.constant 5000000000 : index
    %x = arith.constant 0.5 : f32
    %table = arith.constant dense<2.0> : tensor<64xf32>
    gpu.launch_func @host_kernel_0::@host_kernel blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%m : memref<?xindex>, %f : memref<?xf32>, %c41 : i32, %c42 : index, %c43 : index, %c4 : index,
             %c4 : index, %c4 : index, %x : f32, %large : index)
    gpu.launch_func @kernels::@host_kernel blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%f : memref<?xf32>, %c42 : index, %table : tensor<64xf32>)
    %part = memref.subview %f[1] [4] [1] : memref<?xf32> to memref<4xf32, strided<[1], offset: 1>>
    gpu.launch_func @views::@k blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%f : memref<?xf32>, %g : memref<f32>, %part : memref<4xf32, strided<[1], offset: 1>>)
    return
  }
}

//--- exported.mlir
// A bundle has an ABI of its own, with no layout buffer.
// EXPORTED: error: {{.*}} unknown in the shader
gpu.module @m {
  gpu.func @k(%m: memref<?x?xf32>, %i: index, %x: f32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    memref.store %x, %m[%i, %i] : memref<?x?xf32>
    gpu.return
  }
}

//--- errors.mlir
gpu.module @m {
  gpu.func @k(%m: memref<?x?xf32>, %i: index, %x: f32) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>, tospirv.pointers_only} {
    // expected-error@+1 {{are unknown in the shader, which is given only a pointer}}
    memref.store %x, %m[%i, %i] : memref<?x?xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error@+1 {{argument 0, 'memref<?xf32, 3>', becomes a variable of the kernel, so its sizes, strides and offset must be static}}
  gpu.func @k(%m: memref<?xf32, 3>, %i: index, %x: f32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    memref.store %x, %m[%i] : memref<?xf32, 3>
    gpu.return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%a: memref<f32, 3>, %b: memref<f32, 3>) kernel {
      memref.copy %a, %b : memref<f32, 3> to memref<f32, 3>
      gpu.return
    }
  }
  func.func @shared(%tile: memref<f32, 3>) {
    %c1 = arith.constant 1 : index
    // expected-error@+1 {{argument 1 shares workgroup or private memory with an earlier one}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%tile : memref<f32, 3>, %tile : memref<f32, 3>)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%a: memref<f32, 3>, %b: memref<f32>) kernel {
      memref.copy %a, %b : memref<f32, 3> to memref<f32>
      gpu.return
    }
  }
  func.func @filled_by_host(%x: f32, %out: memref<f32>) {
    %c1 = arith.constant 1 : index
    %tile = memref.alloc() : memref<f32, 3>
    // expected-note@+1 {{the access is here}}
    linalg.fill ins(%x : f32) outs(%tile : memref<f32, 3>)
    // expected-error@+1 {{the host accesses 'memref<f32, 3>', which exists only while the kernel runs}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%tile : memref<f32, 3>, %out : memref<f32>)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%a: memref<f32, 3>, %b: memref<f32>) kernel {
      memref.copy %a, %b : memref<f32, 3> to memref<f32>
      gpu.return
    }
  }
  func.func @cast_by_host(%in: memref<f32>, %out: memref<f32>) {
    %c1 = arith.constant 1 : index
    %tile = memref.memory_space_cast %in : memref<f32> to memref<f32, 3>
    // expected-error@+1 {{argument 0 is cast from 'memref<f32>' to 'memref<f32, 3>', and a host can bind only buffers}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%tile : memref<f32, 3>, %out : memref<f32>)
    return
  }
}

// -----

// The kernel's module has another @g, so the host's cannot be copied there.
module attributes {gpu.container_module} {
  memref.global @g : memref<f32, 3> = uninitialized
  gpu.module @m {
    memref.global @g : memref<i32, 3> = uninitialized
    gpu.func @k(%a: memref<f32, 3>, %b: memref<f32, 3>) kernel {
      memref.copy %a, %b : memref<f32, 3> to memref<f32, 3>
      gpu.return
    }
  }
  func.func @namesake() {
    %c1 = arith.constant 1 : index
    %tile = memref.get_global @g : memref<f32, 3>
    // expected-error@+1 {{argument 1 shares workgroup or private memory with an earlier one}}
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%tile : memref<f32, 3>, %tile : memref<f32, 3>)
    return
  }
}
