// RUN: tospirv-opt %s --split-input-file --convert-to-spirv=convert-gpu-modules=true --finish-spirv > %t
// RUN: FileCheck %s < %t
// Finishing twice hides nothing twice.
// RUN: tospirv-opt %s --split-input-file --convert-to-spirv=convert-gpu-modules=true --finish-spirv --finish-spirv | diff - %t

// Types/strict-floats.test executes the guards. This file checks what they cost, and the modes.

// Each mode that the target has is requested for each width in use, and narrowing is then one
// instruction.
// CHECK-LABEL: spirv.module @__spv__modes
// CHECK-SAME: [Shader, Float64, DenormPreserve, SignedZeroInfNanPreserve, RoundingModeRTE]
// CHECK: spirv.FConvert
// CHECK-NOT: spirv.FConvert
// CHECK: spirv.ExecutionMode @k "SignedZeroInfNanPreserve", 32
// CHECK-NEXT: spirv.ExecutionMode @k "SignedZeroInfNanPreserve", 64
// CHECK-NEXT: spirv.ExecutionMode @k "RoundingModeRTE", 32
// CHECK-NEXT: spirv.ExecutionMode @k "RoundingModeRTE", 64
// CHECK-NEXT: spirv.ExecutionMode @k "DenormPreserve", 32
// CHECK-NEXT: spirv.ExecutionMode @k "DenormPreserve", 64
gpu.module @modes [#spirv.target_env<#spirv.vce<v1.4,
    [Shader, Float16, Float64, SignedZeroInfNanPreserve, RoundingModeRTE, DenormPreserve], []>,
    #spirv.resource_limits<>>] {
  gpu.func @k(%in: memref<f64>, %out: memref<f32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %in[] : memref<f64>
    %y = arith.truncf %x : f64 to f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}

// -----

// A sum of products hides the zero that it starts from, and nothing in its loop, even where a
// factor is emulated. An ordinary factor stays a constant.
// CHECK-LABEL: spirv.module @__spv__products
// CHECK: spirv.BitwiseXor
// CHECK: spirv.mlir.loop
// CHECK-NOT: spirv.BitwiseXor
// CHECK: spirv.FMul %{{.*}}, %cst
// CHECK-NOT: spirv.BitwiseXor
// CHECK: spirv.EntryPoint
gpu.module @products [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%a: memref<64xf32>, %b: memref<64xf16>, %out: memref<f32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = arith.constant 0.0 : f32
    %scale = arith.constant 0.125 : f32
    %sum = affine.for %i = 0 to 64 iter_args(%partial = %zero) -> f32 {
      %x = memref.load %a[%i] : memref<64xf32>
      %half = memref.load %b[%i] : memref<64xf16>
      %y = arith.extf %half : f16 to f32
      %next = math.fma %x, %y, %partial : f32
      affine.yield %next : f32
    }
    %scaled = arith.mulf %sum, %scale : f32
    memref.store %scaled, %out[] : memref<f32>
    gpu.return
  }
}

// -----

// A mode that the author states stays, and its opposite is not added.
// CHECK-LABEL: spirv.module @stated
// CHECK: spirv.ExecutionMode @k "RoundingModeRTZ", 32
// CHECK-NOT: spirv.ExecutionMode
module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.4, [Shader, RoundingModeRTE, RoundingModeRTZ], []>, #spirv.resource_limits<>>} {
  spirv.module @stated Logical GLSL450 {
    spirv.GlobalVariable @x : !spirv.ptr<f32, Workgroup>
    spirv.func @k() "None" {
      %pointer = spirv.mlir.addressof @x : !spirv.ptr<f32, Workgroup>
      %x = spirv.Load "Workgroup" %pointer : f32
      %square = spirv.FMul %x, %x : f32
      spirv.Store "Workgroup" %pointer, %square : f32
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @k
    spirv.ExecutionMode @k "LocalSize", 1, 1, 1
    spirv.ExecutionMode @k "RoundingModeRTZ", 32
  }
}

// -----

// An initial value must stay a constant, so what is read from its variable is hidden instead.
// CHECK-LABEL: spirv.module @initialized
// CHECK: [[SCALE:%.+]] = spirv.mlir.referenceof @scale
// CHECK: [[LOCAL:%.+]] = spirv.Variable init([[SCALE]])
// CHECK: spirv.Load "Function" [[LOCAL]]
// CHECK-NEXT: spirv.Bitcast
// CHECK-NEXT: spirv.BitwiseXor
spirv.module @initialized Logical GLSL450 {
  spirv.SpecConstant @scale = 0.0 : f32
  spirv.GlobalVariable @x : !spirv.ptr<f32, Workgroup>
  spirv.func @k() "None" {
    %scale = spirv.mlir.referenceof @scale : f32
    %local = spirv.Variable init(%scale) : !spirv.ptr<f32, Function>
    %factor = spirv.Load "Function" %local : f32
    %pointer = spirv.mlir.addressof @x : !spirv.ptr<f32, Workgroup>
    %x = spirv.Load "Workgroup" %pointer : f32
    %product = spirv.FMul %x, %factor : f32
    spirv.Store "Workgroup" %pointer, %product : f32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 1, 1, 1
}
