// The results are checked by execution/types/test_buffer_kinds.py.
// RUN: split-file %s %t
// DEFINE: %{convert} = tospirv-opt --convert-to-spirv=convert-gpu-modules=true
// RUN: %{convert} %t/good.mlir | FileCheck %s --check-prefix=CONVERTED
// RUN: %{convert} %t/good.mlir --finish-spirv --finish-spirv | FileCheck %s
// RUN: %{convert} %t/good.mlir | tospirv-serialize -o %t/out
// RUN: FileCheck %s --check-prefix=JSON < %t/out/modules.json
// RUN: spirv-dis %t/out/shared.spv | grep 'OpDecorate .* Block' | count 2
// RUN: spirv-val --target-env vulkan1.2 %t/out/shared.spv
// RUN: %{convert} %t/errors.mlir --finish-spirv --split-input-file --verify-diagnostics
// RUN: not %{convert} %t/number.mlir 2>&1 | FileCheck %s --check-prefix=NARROW
// RUN: tospirv-opt %t/number.mlir --convert-to-spirv='convert-gpu-modules=true index-bitwidth=64' --finish-spirv \
// RUN:   | FileCheck %s --check-prefix=WIDE

//--- good.mlir
!address = memref<64xvector<4xf32>, #spirv.storage_class<PhysicalStorageBuffer>>
module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.5, [Shader, PhysicalStorageBufferAddresses], []>, #spirv.resource_limits<>>} {
  // CONVERTED: spirv.func @square(%{{.*}}, PhysicalStorageBuffer> {spirv.decoration = #spirv.decoration<Aliased>
  // CHECK: spirv.module @__spv__addresses PhysicalStorageBuffer64 GLSL450
  // CHECK-SAME: requires #spirv.vce<v1.5, [Shader, PhysicalStorageBufferAddresses], []>
  // CHECK: spirv.GlobalVariable @square_push_constants : {{.*}} [0])>, PhysicalStorageBuffer> [16])>, PushConstant>
  // CHECK: spirv.Load "PhysicalStorageBuffer" %{{.*}} ["Aligned", 4] : vector<4xf32>
  // CHECK: spirv.Store "PhysicalStorageBuffer" %{{.*}} ["Aligned", 4] : vector<4xf32>
  // JSON: "bindings": [],
  // JSON: "offset": 16,
  // JSON-NEXT: "type": "PhysicalStorageBuffer"
  gpu.module @addresses {
    gpu.func @square(%a: !address {tospirv.push_constant_offset = 16 : i32}) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      %i = gpu.global_id x
      %x = memref.load %a[%i] : !address
      %y = arith.mulf %x, %x : vector<4xf32>
      memref.store %y, %a[%i] : !address
      gpu.return
    }
  }

  // CHECK: spirv.Load "PhysicalStorageBuffer" %{{.*}} ["Aligned", 4] : vector<4xi32>
  gpu.module @wide {
    gpu.func @copy(%a: memref<64x4xi32, #spirv.storage_class<PhysicalStorageBuffer>>, %b: memref<64xvector<4xi32>>) kernel
        attributes {known_block_size = array<i32: 64, 1, 1>} {
      %i = gpu.global_id x
      %c0 = arith.constant 0 : index
      %x = vector.load %a[%i, %c0] : memref<64x4xi32, #spirv.storage_class<PhysicalStorageBuffer>>, vector<4xi32>
      memref.store %x, %b[%i] : memref<64xvector<4xi32>>
      gpu.return
    }
  }

  // A barrier orders only coherent memory.
  // CHECK: spirv.GlobalVariable @pass_on_push_constants : {{.*}} [0, Coherent])>, PhysicalStorageBuffer> [0])>, PushConstant>
  gpu.module @barrier {
    gpu.func @pass_on(%a: !address) kernel attributes {known_block_size = array<i32: 8, 8, 1>} {
      %i = gpu.thread_id x
      %j = gpu.thread_id y
      %x = memref.load %a[%i] : !address
      gpu.barrier
      memref.store %x, %a[%j] : !address
      gpu.return
    }
  }

  // A module without addresses does not need them of the device.
  // CHECK: spirv.module @__spv__uniform Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []>
  // CHECK: spirv.GlobalVariable @look_up_arg_0 bind(0, 0) : {{.*}}<3 x vector<4xf32>, stride=16> [0])>, Uniform>
  // JSON: "name": "look_up_arg_0",
  // JSON-NEXT: "read_only": true,
  // JSON-NEXT: "set": 0,
  // JSON-NEXT: "storage_class": "Uniform"
  gpu.module @uniform {
    gpu.func @look_up(%u: memref<10xf32, #spirv.storage_class<Uniform>>, %a: memref<10xf32>) kernel
        attributes {known_block_size = array<i32: 10, 1, 1>} {
      %i = gpu.global_id x
      %x = memref.load %u[%i] : memref<10xf32, #spirv.storage_class<Uniform>>
      memref.store %x, %a[%i] : memref<10xf32>
      gpu.return
    }
  }

  // The three buffers have one struct type, which must be decorated once.
  gpu.module @shared {
    gpu.func @add(%u: memref<64xvector<4xf32>, #spirv.storage_class<Uniform>>, %s: memref<64xvector<4xf32>>, %a: !address) kernel
        attributes {known_block_size = array<i32: 64, 1, 1>} {
      %i = gpu.global_id x
      %x = memref.load %u[%i] : memref<64xvector<4xf32>, #spirv.storage_class<Uniform>>
      memref.store %x, %s[%i] : memref<64xvector<4xf32>>
      memref.store %x, %a[%i] : !address
      gpu.return
    }
  }
}

//--- number.mlir
// NARROW: error: {{.*}} a device address has 64 bits, and an index has 32; set index-bitwidth=64
// WIDE: spirv.ConvertPtrToU %{{.*}} to i64
!address = memref<4xindex, #spirv.storage_class<PhysicalStorageBuffer>>
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.5, [Shader, Int64, PhysicalStorageBufferAddresses], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%a: !address) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %p = memref.extract_aligned_pointer_as_index %a : !address -> index
    memref.store %p, %a[%i] : !address
    gpu.return
  }
}

//--- errors.mlir
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.5, [Shader], []>, #spirv.resource_limits<>>] {
  // expected-error@+1 {{argument 0 of 'k' is a device address, which needs the capability PhysicalStorageBufferAddresses; add it}}
  gpu.func @k(%a: memref<4xf32, #spirv.storage_class<PhysicalStorageBuffer>>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.5, [Shader, PhysicalStorageBufferAddresses], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%a: memref<4xindex>, %i: index) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    // expected-error@+1 {{a buffer that is bound has no address; pass it in #spirv.storage_class<PhysicalStorageBuffer>}}
    %p = memref.extract_aligned_pointer_as_index %a : memref<4xindex> -> index
    memref.store %p, %a[%i] : memref<4xindex>
    gpu.return
  }
}

// -----

!uniform = memref<2x4xi8, #spirv.storage_class<Uniform>>
!flat = memref<8xi8, #spirv.storage_class<Uniform>>
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  // expected-error@+1 {{argument 1 of 'k' is a uniform buffer, which a shader cannot write; use a storage buffer}}
  gpu.func @k(%i: index, %u: !uniform) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %x = arith.constant 1 : i8
    %flat = memref.collapse_shape %u [[0, 1]] : !uniform into !flat
    // expected-note@+1 {{it is written here}}
    memref.store %x, %flat[%i] : !flat
    gpu.return
  }
}

// -----

!uniform = memref<4xi32, #spirv.storage_class<Uniform>>
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  // expected-error@+1 {{is a uniform buffer, which a shader cannot write}}
  gpu.func @k(%u: !uniform, %i: index, %x: i32) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    // expected-note@+1 {{it is written here}}
    %old = memref.atomic_rmw addi %x, %u[%i] : (i32, !uniform) -> i32
    gpu.return
  }
}

// -----

gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  // expected-error@+1 {{argument 0 of 'k' is a uniform buffer, which needs static sizes, strides and offset; give it those}}
  gpu.func @k(%u: memref<?xf32, #spirv.storage_class<Uniform>>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    gpu.return
  }
}

// -----

// finish-spirv refuses the same in a module from elsewhere.
spirv.module Logical GLSL450 {
  // expected-error@+1 {{argument 0 of kernel 'k' is a uniform buffer, which needs a static size}}
  spirv.func @k(%u: !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, Uniform> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>})
      "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

!buffer = !spirv.ptr<!spirv.struct<(!spirv.array<4 x i32, stride=4> [0])>, Uniform>
spirv.module Logical GLSL450 {
  // expected-error@+1 {{argument 0 of kernel 'k' is a uniform buffer, whose elements can only be loaded}}
  spirv.func @k(%u: !buffer {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>})
      "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    %0 = spirv.Constant 0 : i32
    // expected-note@+1 {{it has another use here}}
    %p = spirv.AccessChain %u[%0, %0] : !buffer, i32, i32 -> !spirv.ptr<i32, Uniform>
    spirv.Store "Uniform" %p, %0 : i32
    spirv.Return
  }
}
