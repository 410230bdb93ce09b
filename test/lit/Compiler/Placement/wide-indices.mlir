// `index` has 64 bits. The programs `index_*` have the other cases; the CPU reference cannot judge
// the first here, because upstream's lowering for the CPU switches on the low 32 bits.

// RUN: tospirv-compile %s -o %t

func.func @switch(%keys: memref<4xi64>) {
  scf.forall (%i) in (4) {
    %key = memref.load %keys[%i] : memref<4xi64>
    %k = arith.index_cast %key : i64 to index
    %case = scf.index_switch %k -> i64
    case 3 {
      %one = arith.constant 1 : i64
      scf.yield %one : i64
    }
    case 4294967299 {
      %two = arith.constant 2 : i64
      scf.yield %two : i64
    }
    default {
      %zero = arith.constant 0 : i64
      scf.yield %zero : i64
    }
    memref.store %case, %keys[%i] : memref<4xi64>
  }
  return
}
// RUN: tospirv-run %t --function=switch --input=4xi64=3,4294967299,-4294967293,0 \
// RUN: | FileCheck %s --check-prefix=SWITCH
// SWITCH: 4xi64=1,2,0,0

// The index fits in 32 bits, and the first case does not. It has the low bits of -1.
func.func @wide_case(%keys: memref<3xi32>) {
  scf.forall (%i) in (3) {
    %key = memref.load %keys[%i] : memref<3xi32>
    %k = arith.index_cast %key : i32 to index
    %case = scf.index_switch %k -> i32
    case 4294967295 {
      %one = arith.constant 1 : i32
      scf.yield %one : i32
    }
    case -2 {
      %two = arith.constant 2 : i32
      scf.yield %two : i32
    }
    default {
      %zero = arith.constant 0 : i32
      scf.yield %zero : i32
    }
    memref.store %case, %keys[%i] : memref<3xi32>
  }
  return
}
// RUN: tospirv-run %t --function=wide_case --input=3xi32=-1,-2,5 | FileCheck %s --check-prefix=CASE
// CASE: 3xi32=0,2,0

// A mask's size saturates.
func.func @mask(%x: memref<4xi32>, %n: i64) {
  scf.forall (%i) in (1) {
    %size = arith.index_cast %n : i64 to index
    %mask = vector.create_mask %size : vector<4xi1>
    %ones = arith.constant dense<1> : vector<4xi32>
    vector.maskedstore %x[%i], %mask, %ones : memref<4xi32>, vector<4xi1>, vector<4xi32>
  }
  return
}
// RUN: tospirv-run %t --function=mask --input=4xi32=0 --input=i64=4294967297 \
// RUN: | FileCheck %s --check-prefix=MASK
// MASK: 4xi32=1,1,1,1

// The product is a tensor of indices, but none that the program stores.
func.func @resample(%x: tensor<2xindex>) -> tensor<2xindex> {
  %from = arith.constant dense<44100> : tensor<2xindex>
  %to = arith.constant dense<48000> : tensor<2xindex>
  %p = arith.muli %x, %from : tensor<2xindex>
  %q = arith.divsi %p, %to : tensor<2xindex>
  return %q : tensor<2xindex>
}
// RUN: tospirv-run %t --function=resample --input=2xindex=1,100000 | FileCheck %s --check-prefix=RESAMPLE
// RESAMPLE: 2xindex=0,91875

// The least of two large indices, with the other lanes masked off.
func.func @least(%x: memref<1xi64>, %n: index) {
  scf.forall (%i) in (1) {
    %lanes = arith.constant dense<[6000000000, 5000000000, 1, 2]> : vector<4xindex>
    %mask = vector.create_mask %n : vector<4xi1>
    %least = vector.mask %mask { vector.reduction <minsi>, %lanes : vector<4xindex> into index }
      : vector<4xi1> -> index
    %word = arith.index_cast %least : index to i64
    memref.store %word, %x[%i] : memref<1xi64>
  }
  return
}
// RUN: tospirv-run %t --function=least --input=1xi64=0 --input=index=2 | FileCheck %s --check-prefix=LEAST
// LEAST: 1xi64=5000000000
