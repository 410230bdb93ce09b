// Ordinary addressing costs a kernel neither a check nor 64-bit arithmetic.

// RUN: tospirv-opt %s --linalg-to-spirv=target=%S/../Inputs/no-fallbacks.json -o /dev/null \
// RUN:   --mlir-print-ir-after=tospirv-extract-kernel --mlir-disable-threading 2>&1 \
// RUN: | FileCheck %s --implicit-check-not=cf.assert --implicit-check-not=i64
// CHECK-COUNT-6: tospirv.kernel

// Proved from the bounds of the loops: a window, and a triangle.
func.func @stencil(%a: memref<?x?xf32>, %b: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %a, %c0 : memref<?x?xf32>
  %n = memref.dim %a, %c1 : memref<?x?xf32>
  affine.for %i = 1 to %m {
    affine.for %j = 0 to affine_map<()[n] -> (n - 1)>()[%n] {
      %up = affine.load %a[%i - 1, %j + 1] : memref<?x?xf32>
      affine.store %up, %b[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

func.func @triangle(%a: memref<?x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?x64xf32>
  scf.forall (%k) in (64) {
    scf.for %i = %c0 to %n step %c1 {
      scf.for %j = %c0 to %i step %c1 {
        %v = memref.load %a[%j, %k] : memref<?x64xf32>
        memref.store %v, %a[%i, %k] : memref<?x64xf32>
      }
    }
  }
  return
}

// Checked once by the host: a matrix product on flat arrays, as C has it.
func.func @flat(%a: memref<?xf32>, %b: memref<?xf32>, %c: memref<?xf32>, %m: index, %n: index, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.forall (%i, %j) in (%m, %n) {
    %sum = scf.for %l = %c0 to %k step %c1 iter_args(%partial = %zero) -> f32 {
      %left = affine.apply affine_map<(i, l)[k] -> (i * k + l)>(%i, %l)[%k]
      %right = affine.apply affine_map<(l, j)[n] -> (l * n + j)>(%l, %j)[%n]
      %x = memref.load %a[%left] : memref<?xf32>
      %y = memref.load %b[%right] : memref<?xf32>
      %next = math.fma %x, %y, %partial : f32
      scf.yield %next : f32
    }
    %at = affine.apply affine_map<(i, j)[n] -> (i * n + j)>(%i, %j)[%n]
    memref.store %sum, %c[%at] : memref<?xf32>
  }
  return
}

// Proved from the branch around the access.
func.func @launch(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %one = arith.constant 1.0 : f32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %count = arith.ceildivui %n, %c64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %count, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %inside = arith.cmpi slt, %i, %n : index
    scf.if %inside {
      memref.store %one, %a[%i] : memref<?xf32>
    }
    gpu.terminator
  }
  return
}

func.func @flip(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = tensor.generate %n {
  ^bb0(%i: index):
    %j = affine.apply affine_map<(i)[n] -> (n - 1 - i)>(%i)[%n]
    %v = tensor.extract %x[%j] : tensor<?xf32>
    tensor.yield %v : f32
  } : tensor<?xf32>
  return %r : tensor<?xf32>
}

// Proved from ranges: a table with an entry for each byte, and a divisor that is at least 1.
func.func @table(%table: tensor<256xi32>, %bytes: tensor<?xi8>, %x: tensor<?xi32>) -> tensor<?xi32> {
  %one = arith.constant 1 : i32
  %r = linalg.map ins(%bytes : tensor<?xi8>) outs(%x : tensor<?xi32>) (%byte: i8, %out: i32) {
    %i = arith.index_castui %byte : i8 to index
    %v = tensor.extract %table[%i] : tensor<256xi32>
    %d = arith.maxsi %v, %one : i32
    %q = arith.divsi %v, %d : i32
    linalg.yield %q : i32
  }
  return %r : tensor<?xi32>
}
