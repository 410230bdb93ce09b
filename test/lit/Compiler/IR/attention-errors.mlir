// RUN: tospirv-opt %s --split-input-file --verify-diagnostics

func.func @vector(%q: tensor<4xf32>, %k: tensor<4xf32>, %v: tensor<4xf32>) {
  // expected-error @+1 {{needs a query of rank 2 or more}}
  %r = tospirv.attention %q, %k, %v
      : tensor<4xf32>, tensor<4xf32>, tensor<4xf32> -> tensor<4xf32> {
  ^bb0(%s: f32, %i: i32, %j: i32):
    tospirv.yield %s : f32
  }
  return
}

// -----

func.func @rank(%q: tensor<2x3x4xf32>, %k: tensor<5x4xf32>, %v: tensor<2x5x4xf32>) {
  // expected-error @+1 {{needs a key of rank 3, not 2}}
  %r = tospirv.attention %q, %k, %v
      : tensor<2x3x4xf32>, tensor<5x4xf32>, tensor<2x5x4xf32> -> tensor<2x3x4xf32> {
  ^bb0(%s: f32, %i: i32, %j: i32):
    tospirv.yield %s : f32
  }
  return
}

// -----

func.func @key(%q: tensor<3x4xf32>, %k: tensor<5x1xf32>, %v: tensor<5x4xf32>) {
  // expected-error @+1 {{needs a key of size 4 in dimension 1, not 1}}
  %r = tospirv.attention %q, %k, %v
      : tensor<3x4xf32>, tensor<5x1xf32>, tensor<5x4xf32> -> tensor<3x4xf32> {
  ^bb0(%s: f32, %i: i32, %j: i32):
    tospirv.yield %s : f32
  }
  return
}

// -----

func.func @value(%q: tensor<6x3x4xf32>, %k: tensor<1x5x4xf32>, %v: tensor<2x5x4xf32>) {
  // expected-error @+1 {{needs a value of size 6 in dimension 0, not 2}}
  %r = tospirv.attention %q, %k, %v
      : tensor<6x3x4xf32>, tensor<1x5x4xf32>, tensor<2x5x4xf32> -> tensor<6x3x4xf32> {
  ^bb0(%s: f32, %i: i32, %j: i32):
    tospirv.yield %s : f32
  }
  return
}

// -----

func.func @mask(%q: tensor<3x4xf32>, %k: tensor<5x4xf32>, %v: tensor<5x4xf32>, %m: tensor<1x3xf32>) {
  // expected-error @+1 {{needs a mask of size 5 in dimension 1, not 3}}
  %r = tospirv.attention %q, %k, %v masks(%m : tensor<1x3xf32>)
      : tensor<3x4xf32>, tensor<5x4xf32>, tensor<5x4xf32> -> tensor<3x4xf32> {
  ^bb0(%s: f32, %i: i32, %j: i32):
    tospirv.yield %s : f32
  }
  return
}

// -----

func.func @result(%q: tensor<3x4xf32>, %k: tensor<5x4xf32>, %v: tensor<5x7xf32>) {
  // expected-error @+1 {{needs a result of size 7 in dimension 1, not 4}}
  %r = tospirv.attention %q, %k, %v
      : tensor<3x4xf32>, tensor<5x4xf32>, tensor<5x7xf32> -> tensor<3x4xf32> {
  ^bb0(%s: f32, %i: i32, %j: i32):
    tospirv.yield %s : f32
  }
  return
}

// -----

func.func @arguments(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{needs a region with the arguments 'f32', 'i32', 'i32': the product}}
  %r = tospirv.attention %x, %x, %x : tensor<4x4xf32>, tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x4xf32> {
  ^bb0(%s: f32):
    tospirv.yield %s : f32
  }
  return
}

// -----

func.func @yield(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{needs a region that ends in a tospirv.yield of an f32}}
  %r = tospirv.attention %x, %x, %x : tensor<4x4xf32>, tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x4xf32> {
  ^bb0(%s: f32, %i: i32, %j: i32):
    tospirv.yield %i : i32
  }
  return
}

// -----

func.func @effect(%x: tensor<4x4xf32>, %m: memref<f32>) {
  // expected-error @+3 {{has an effect, which a score must not have}}
  %r = tospirv.attention %x, %x, %x : tensor<4x4xf32>, tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x4xf32> {
  ^bb0(%s: f32, %i: i32, %j: i32):
    memref.store %s, %m[] : memref<f32>
    tospirv.yield %s : f32
  }
  return
}
