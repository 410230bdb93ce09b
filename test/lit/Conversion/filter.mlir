// RUN: tospirv-opt %s --convert-to-spirv | FileCheck %s --check-prefix=ALL --implicit-check-not=unrealized
// RUN: tospirv-opt %s --convert-to-spirv=filter-dialects=arith | FileCheck %s --check-prefix=ARITH
// RUN: tospirv-opt %s --convert-to-spirv=filter-dialects=memref,cf,scf | FileCheck %s --check-prefix=TWO
// RUN: tospirv-opt %s --convert-to-spirv=filter-dialects=cf | FileCheck %s --check-prefix=LIFTED
// RUN: tospirv-opt %s --convert-to-spirv=filter-dialects=complex | FileCheck %s --check-prefix=ABSENT
// RUN: not tospirv-opt %s --convert-to-spirv=filter-dialects=nonesuch 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not tospirv-opt %s --convert-to-spirv=filter-dialects=tosa 2>&1 | FileCheck %s --check-prefix=PLAIN

// ALL: spirv.func @f
// ALL: spirv.mlir.selection

// ARITH: func.func @f
// ARITH: builtin.unrealized_conversion_cast %{{.*}} : index to i32
// ARITH: spirv.IAdd
// ARITH: cf.cond_br
// ARITH: memref.store

// TWO: func.func @f
// TWO: arith.addi
// TWO: spirv.BranchConditional
// TWO: spirv.Store

// A shader's branches must be structured, so they do not become SPIR-V's directly.
// LIFTED: scf.if
// LIFTED-NOT: cf.br

// ABSENT: arith.addi
// UNKNOWN: error: filter-dialects names the unknown dialect 'nonesuch'
// PLAIN: error: filter-dialects names the dialect 'tosa', for which no ConvertToSPIRVPatternInterface is registered

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @f(%m: memref<4x8xf32>, %i: index, %j: index, %p: i1, %x: f32) {
    %k = arith.addi %i, %j : index
    cf.cond_br %p, ^store, ^end
  ^store:
    memref.store %x, %m[%i, %k] : memref<4x8xf32>
    cf.br ^end
  ^end:
    return
  }
}
