// RUN: tospirv-opt %s --split-input-file --verify-diagnostics --tospirv-expand-scatters

func.func @f(%d: tensor<4xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{needs one tensor of indices for each of 'dims'}}
  %r = tospirv.scatter %u into %d[%i] dims = [0, 1] : tensor<2xi32> into tensor<4xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    tospirv.yield %new : i32
  }
  return
}

// -----

func.func @f(%d: tensor<4xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{needs 'dims' to be one or more dimensions of the destination, in ascending order}}
  %r = tospirv.scatter %u into %d[%i] dims = [1] : tensor<2xi32> into tensor<4xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    tospirv.yield %new : i32
  }
  return
}

// -----

func.func @f(%d: tensor<4x4xi32>, %u: tensor<2xi32>, %i: tensor<3xi32>) {
  // expected-error @+1 {{needs all tensors of indices to have the same sizes}}
  %r = tospirv.scatter %u into %d[%u, %i] dims = [0, 1] : tensor<2xi32> into tensor<4x4xi32>[tensor<2xi32>, tensor<3xi32>] {
  ^bb0(%old: i32, %new: i32):
    tospirv.yield %new : i32
  }
  return
}

// -----

func.func @f(%d: tensor<4x3xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{needs updates with the sizes of the indices and then those of a slice, such as 'tensor<2x3xi32>'}}
  %r = tospirv.scatter %u into %d[%i] dims = [0] : tensor<2xi32> into tensor<4x3xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    tospirv.yield %new : i32
  }
  return
}

// -----

func.func @f(%d: tensor<4xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{needs a region that takes the old 'i32' and an update of type 'i32'}}
  %r = tospirv.scatter %u into %d[%i] dims = [0] : tensor<2xi32> into tensor<4xi32>[tensor<2xi32>] {
  ^bb0(%new: i32):
    tospirv.yield %new : i32
  }
  return
}

// -----

func.func @f(%d: tensor<4xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{needs a region that ends with a tospirv.yield of 'i32'}}
  %r = tospirv.scatter %u into %d[%i] dims = [0] : tensor<2xi32> into tensor<4xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    tospirv.yield %old, %new : i32, i32
  }
  return
}

// -----

func.func @f(%d: tensor<4xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{needs a region without side effects}}
  %r = tospirv.scatter %u into %d[%i] dims = [0] : tensor<2xi32> into tensor<4xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    vector.print %old : i32
    tospirv.yield %new : i32
  }
  return
}

// -----

func.func @f(%d: tensor<4xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{invalid strategy: a scatter needs one of the strings direct, serial, bins, last, atomic, sorted}}
  %r = tospirv.scatter %u into %d[%i] dims = [0] {tospirv.strategy = 16} : tensor<2xi32> into tensor<4xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    tospirv.yield %new : i32
  }
  return
}

// -----

func.func @f(%d: tensor<4xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{invalid strategy: "direct" needs the promise 'unique'}}
  %r = tospirv.scatter %u into %d[%i] dims = [0] {tospirv.strategy = "direct"} : tensor<2xi32> into tensor<4xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    %x = arith.subi %new, %old : i32
    tospirv.yield %x : i32
  }
  return
}

// -----

func.func @f(%d: tensor<4xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{invalid strategy: "bins" needs a region that may be applied in any order}}
  %r = tospirv.scatter %u into %d[%i] dims = [0] {tospirv.strategy = "bins"} : tensor<2xi32> into tensor<4xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    %x = arith.subi %new, %old : i32
    tospirv.yield %x : i32
  }
  return
}

// -----

func.func @f(%d: tensor<4xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{invalid strategy: "last" needs a region that ignores the old element}}
  %r = tospirv.scatter %u into %d[%i] dims = [0] {tospirv.strategy = "last"} : tensor<2xi32> into tensor<4xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    %x = arith.subi %new, %old : i32
    tospirv.yield %x : i32
  }
  return
}

// -----

func.func @f(%d: tensor<4xi32>, %u: tensor<2xi32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{invalid strategy: "atomic" needs a sum, minimum, maximum or bitwise op of i32}}
  %r = tospirv.scatter %u into %d[%i] dims = [0] {tospirv.strategy = "atomic"} : tensor<2xi32> into tensor<4xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    %x = arith.subi %new, %old : i32
    tospirv.yield %x : i32
  }
  return
}

// -----

func.func @f(%d: memref<4xi32>, %u: tensor<2xi32>, %n: index) {
  // expected-error @+1 {{can have only one of 'lanes', 'runs' and 'atomic'}}
  tospirv.update %u into %d[%u] dims = [0] lanes %n {runs} : tensor<2xi32> into memref<4xi32>[tensor<2xi32>] {
  ^bb0(%old: i32, %new: i32):
    tospirv.yield %new : i32
  }
  return
}
