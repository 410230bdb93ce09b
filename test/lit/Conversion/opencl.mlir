// What only OpenCL has. scripts/test-opencl runs such kernels.
// RUN: split-file %s %t
// RUN: tospirv-opt %t/good.mlir --convert-to-spirv --finish-spirv --finish-spirv | tospirv-opt \
// RUN:   | FileCheck %s --implicit-check-not=spirv.GL. --implicit-check-not=no_contraction --implicit-check-not=tospirv.
// RUN: tospirv-opt %t/errors.mlir --convert-to-spirv --finish-spirv --split-input-file --verify-diagnostics

//--- good.mlir
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3,
    [Kernel, Addresses, Int64, Int8, Int16, Float16, Float64, Vector16, Linkage], []>, #spirv.resource_limits<>>} {
  // CHECK-LABEL: spirv.module @__spv__addresses Physical64 OpenCL
  // CHECK: spirv.ConvertPtrToU {{.*}} to i64
  // CHECK: spirv.EntryPoint "Kernel" @k
  // CHECK-NOT: LocalSize
  // CHECK: spirv.ExecutionMode @k "ContractionOff"
  // CHECK-NOT: ContractionOff
  gpu.module @addresses {
    gpu.func @k(%a: memref<5000000000xf32>, %o: memref<?xindex>) kernel {
      %i = gpu.global_id x
      %p = memref.extract_aligned_pointer_as_index %a : memref<5000000000xf32> -> index
      memref.store %p, %o[%i] : memref<?xindex>
      gpu.return
    }
  }

  // MLIR has no op for most of these in OpenCL.std.
  // CHECK-LABEL: spirv.module @__spv__math
  // CHECK: spirv.CL.tanh {{.*}} : vector<8xf32>
  // CHECK: spirv.CL.floor {{.*}} : vector<8xf16>
  gpu.module @math {
    gpu.func @k(%m: memref<vector<8xf16>>, %n: memref<vector<8xf64>>) kernel {
      %0 = memref.load %m[] : memref<vector<8xf16>>
      %1 = math.tanh %0 : vector<8xf16>
      %2 = math.trunc %1 : vector<8xf16>
      %3 = math.exp2 %2 : vector<8xf16>
      %4 = math.erfc %3 : vector<8xf16>
      %5 = arith.extf %4 : vector<8xf16> to vector<8xf64>
      %6 = math.cbrt %5 : vector<8xf64>
      %7 = math.expm1 %6 : vector<8xf64>
      memref.store %7, %n[] : memref<vector<8xf64>>
      gpu.return
    }
  }

  // An access states the alignment that the program does, or else that of an element.
  // CHECK-LABEL: spirv.module @__spv__vectors {{.*}}Vector16
  // CHECK-COUNT-8: spirv.Load "CrossWorkgroup" %{{.*}} ["Aligned", 4] : vector<4xf32>
  // CHECK-COUNT-2: spirv.FMul {{.*}} : vector<16xf32>
  // CHECK-COUNT-8: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 16] : vector<4xf32>
  gpu.module @vectors {
    gpu.func @k(%m: memref<?xf32>, %i: index, %j: index) kernel {
      %x = vector.load %m[%i] : memref<?xf32>, vector<32xf32>
      %y = arith.mulf %x, %x : vector<32xf32>
      vector.store %y, %m[%j] {alignment = 64} : memref<?xf32>, vector<32xf32>
      gpu.return
    }
  }

  // CHECK-LABEL: spirv.module @__spv__printing
  // CHECK-COUNT-2: spirv.CL.printf {{.*}} : !spirv.ptr<i8, UniformConstant>, i32, f64 -> i32
  gpu.module @printing {
    gpu.func @k(%p: i1, %x: f16) kernel {
      gpu.printf "%d %f\n", %p, %x : i1, f16
      gpu.printf "%x %g\n", %p, %x : i1, f16
      gpu.return
    }
  }

  // CHECK-LABEL: spirv.module @__spv__subgroups Physical32 OpenCL
  // CHECK: spirv.func @k(%{{.*}}: !spirv.ptr<!spirv.array<1 x f32>, CrossWorkgroup>
  // CHECK: spirv.GroupNonUniformFMul <Subgroup> <Reduce>
  gpu.module @subgroups [#spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>] {
    gpu.func @k(%m: memref<f32, #spirv.storage_class<StorageBuffer>>, %x: f32) kernel {
      %r = gpu.subgroup_reduce mul %x : (f32) -> f32
      memref.store %r, %m[] : memref<f32, #spirv.storage_class<StorageBuffer>>
      gpu.return
    }
  }

  // An import moves before the definitions.
  // CHECK-LABEL: spirv.module @__spv__linkage {{.*}} requires #spirv.vce<v1.0, [Addresses, Linkage, Kernel
  // CHECK: spirv.func @imported({{.*}}<Import>
  // CHECK: spirv.func @k(%{{.*}}: i8)
  // CHECK: spirv.func @exported({{.*}}<Export>
  gpu.module @linkage {
    gpu.func @k(%p: i1) kernel {
      func.call @imported(%p) : (i1) -> ()
      gpu.return
    }
    func.func private @imported(i1)
        attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "in", linkage_type = <Import>>}
    func.func @exported(%m: memref<?xf32>)
        attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "out", linkage_type = <Export>>} {
      return
    }
  }
}

//--- errors.mlir
gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int64], []>, #spirv.resource_limits<>>] {
  // expected-error@+1 {{'spirv.func' needs the capability Linkage, which the target lacks}}
  func.func private @f() attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Import>>}
  gpu.func @k() kernel {
    func.call @f() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int64, Linkage], []>, #spirv.resource_limits<>>] {
  func.func private @f()
  gpu.func @k() kernel {
    // expected-error@+1 {{or on OpenCL import it with linkage_attributes}}
    func.call @f() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int64, GenericPointer], []>, #spirv.resource_limits<>>] {
  // expected-error@+1 {{argument 0 of kernel 'k' has the type '!spirv.ptr<f32, Generic>', which an OpenCL host cannot pass}}
  gpu.func @k(%m: memref<?xf32, #spirv.storage_class<Generic>>) kernel {
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int64], []>, #spirv.resource_limits<>>] {
  memref.global "private" @g : memref<f32, #gpu.address_space<private>> = uninitialized
  func.func @f() -> f32 {
    // expected-error@+1 {{OpenCL has no private globals, so only a kernel can name 'g'; pass the memref to this function}}
    %g = memref.get_global @g : memref<f32, #gpu.address_space<private>>
    %x = memref.load %g[] : memref<f32, #gpu.address_space<private>>
    return %x : f32
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int64], []>, #spirv.resource_limits<>>] {
  func.func @f(%i: index) -> f32 {
    // expected-error@+1 {{takes 4 GiB or more, which only an argument in CrossWorkgroup or PhysicalStorageBuffer memory may}}
    %m = memref.alloca() : memref<5000000000xf32>
    %x = memref.load %m[%i] : memref<5000000000xf32>
    return %x : f32
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  gpu.func @k() kernel {
    // expected-error@+1 {{the format of printf needs the capability Int8}}
    gpu.printf "hello"
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int8], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%x: i64) kernel {
    // expected-error@+1 {{printing over 32 bits needs the capability Int64}}
    vector.print %x : i64
    gpu.return
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int8], []>, #spirv.resource_limits<>>} {
  // expected-error@+1 {{only a function in a module can print}}
  gpu.printf "hello"
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int8, Groups], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%x: i8) kernel {
    // expected-error@+1 {{the workgroup size is unknown here}}
    %r = gpu.all_reduce add %x uniform {} : (i8) -> i8
    gpu.return
  }
}
