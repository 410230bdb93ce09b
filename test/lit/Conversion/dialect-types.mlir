// What becomes of a dialect's aggregate types. test/execution/types/test_aggregates.py runs them.
// DEFINE: %{opt} = tospirv-opt --load-dialect-plugin=%build_dir/lib/RecordPlugin.so
// RUN: split-file %s %t
// RUN: %{opt} %t/good.mlir --convert-to-spirv=verify-phases | FileCheck %s
// RUN: %{opt} %t/bad.mlir --convert-to-spirv --split-input-file --verify-diagnostics
// A filter may leave out the dialect of the type, or those of the ops that hand it on.
// RUN: %{opt} %t/good.mlir --convert-to-spirv=filter-dialects=record --convert-to-spirv | FileCheck %s
// RUN: %{opt} %t/good.mlir --convert-to-spirv=filter-dialects=func,arith,memref --convert-to-spirv | FileCheck %s
// RUN: %{opt} %t/own.mlir --convert-to-spirv=verify-phases | FileCheck %s --check-prefix=OWN

//--- good.mlir
!native = !record.of<"struct", tuple<f32, vector<2xi32>>>
!mixed = !record.of<"struct", tuple<i64, f16, !native>>
!two = !record.of<"values", tuple<index, f32>>
!signed = !record.of<"struct", tuple<si32, f32>>
!narrow = !record.of<"struct", tuple<si16, ui8, ui64>>

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  // A struct of types that the target has stays whole. A select takes one member at a time.
  // CHECK-LABEL: spirv.func @whole(%{{.*}}: i1, %{{.*}}: !spirv.struct<(f32, vector<2xi32>)>,
  // CHECK: spirv.Select {{.*}} : i1, f32
  // CHECK: spirv.Select {{.*}} : vector<2xi1>, vector<2xi32>
  func.func @whole(%c: i1, %a: !native, %b: !native) -> !native {
    %r = arith.select %c, %a, %b : !native
    return %r : !native
  }

  // Any other is replaced by its members, and those by their carriers.
  // CHECK-LABEL: spirv.func @split(%arg0: i32, %arg1: i32,
  // CHECK-SAME: %[[HALF:[a-z0-9]*]]: i32, %{{.*}}: !spirv.struct<(f32, vector<2xi32>)>) -> i32
  // CHECK-NEXT: spirv.ReturnValue %[[HALF]]
  func.func @split(%x: !mixed) -> f16 {
    %r = record.get %x {at = 1} : (!mixed) -> f16
    return %r : f16
  }

  // CHECK-LABEL: spirv.func @several(%{{.*}}: i32, %{{.*}}: f32) -> !spirv.struct<(i32, f32)>
  func.func @several(%x: !two) -> !two {
    return %x : !two
  }

  // CHECK-LABEL: spirv.func @signed
  // CHECK: spirv.Bitcast %{{.*}} : i32 to si32
  func.func @signed(%m: memref<!signed>) -> !signed {
    %r = memref.load %m[] : memref<!signed>
    return %r : !signed
  }

  // Signedness makes no difference to a carrier. The ui8 is the third byte.
  // CHECK-LABEL: spirv.func @unsigned_byte
  // CHECK: spirv.ShiftRightLogical
  // CHECK: spirv.ReturnValue %{{.*}} : i32
  func.func @unsigned_byte(%m: memref<!narrow>, %copy: memref<!narrow>) -> ui8 {
    %r = memref.load %m[] : memref<!narrow>
    memref.store %r, %copy[] : memref<!narrow>
    %byte = record.get %r {at = 1} : (!narrow) -> ui8
    return %byte : ui8
  }
}

//--- own.mlir
// A hook that converts memrefs of its type keeps them, even if it takes only one storage class.
// OWN: spirv.func @own(%{{.*}}: !spirv.ptr<!spirv.struct<(!spirv.rtarray<!spirv.struct<(f32, i32)>>)>, StorageBuffer>
// OWN: spirv.Load "StorageBuffer" %{{.*}} : !spirv.struct<(f32, i32)>
!own = !record.of<"buffer", tuple<f32, i32>>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @own(%m: memref<4x!own>, %i: index) -> !own {
    %r = memref.load %m[%i] : memref<4x!own>
    return %r : !own
  }
}

//--- bad.mlir
!halves = !record.of<"struct", tuple<f16, f16>>
func.func @computes(%x: !halves) -> !halves {
  // expected-error@+1 {{cannot convert 'record.direct_add' to SPIR-V: its pattern builds 'spirv.FAdd' on 'f16', which the target lacks; compute on the members with arith ops}}
  %r = record.direct_add %x, %x : (!halves, !halves) -> !halves
  return %r : !halves
}

// -----

!halves = !record.of<"struct", tuple<f16, f16>>
func.func @no_pattern(%x: !halves) -> f32 {
  // expected-error@+1 {{holds a type that the target lacks, and no Convert pattern takes the op with it}}
  %r = record.stuck %x : (!halves) -> f32
  return %r : f32
}

// -----

!floats = !record.of<"struct", tuple<f32, f32>>
func.func @own_access(%m: memref<4x!floats>) -> f32 {
  // expected-error@+1 {{must be taken apart before memory has a SPIR-V type; expand the op to memref.load and memref.store}}
  %r = record.stuck %m : (memref<4x!floats>) -> f32
  return %r : f32
}

// -----

gpu.module @kernels {
  // expected-error@+1 {{is several values on this target; pass it in a memref}}
  gpu.func @argument(%x: !record.of<"values", tuple<f32, f32>>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

// expected-error@+1 {{cannot be kept in memory, because it states offsets at which two members overlap}}
func.func @overlap(%m: memref<!record.of<"struct", tuple<vector<2xf32>, f32> at 0, 4>>) {
  return
}

// -----

// expected-error@+1 {{cannot be kept in memory, because it states an offset that is no multiple of the size of the scalars there}}
func.func @misaligned(%m: memref<!record.of<"struct", tuple<i8, f32> at 0, 2>>) {
  return
}

// -----

// expected-error@+1 {{cannot be kept in memory, because it has a member that is not a number}}
func.func @pointer(%m: memref<!record.of<"struct", tuple<!spirv.ptr<f32, Function>>>>) {
  return
}

// -----

// expected-error@+1 {{cannot be kept in memory, because it has no members}}
func.func @empty(%m: memref<!record.of<"values", tuple<>>>) {
  return
}

// -----

// expected-error@+1 {{cannot be kept in memory, because it takes more than 16384 bytes}}
func.func @sparse(%m: memref<!record.of<"struct", tuple<f32, f32> at 0, 16384>>) {
  return
}

// -----

// expected-error@+1 {{must be taken apart, and has more than 16384 members}}
func.func @large(%x: !record.of<"struct", tuple<!spirv.array<1000000000 x f16>>>) {
  return
}

// -----

!matrix = !spirv.struct<(!spirv.matrix<3 x vector<3xf32>> [0, ColMajor, MatrixStride=16])>
// expected-error@+1 {{cannot be kept in memory, because it states a MatrixStride or RowMajor}}
func.func @matrix_stride(%m: memref<!record.of<"struct", tuple<!matrix>>>) {
  return
}
