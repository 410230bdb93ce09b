// RUN: tospirv-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<4xf32>, %z: tensor<f32>) {
  // expected-error @+1 {{needs one input, and a result and an accumulator in 'outs'}}
  %r:1 = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<4xf32>)
      outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %z: tensor<f32>) {
  // expected-error @+1 {{needs a result of the type of each of its 'outs'}}
  %r:1 = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<4xf32>)
      outs(%x, %z : tensor<4xf32>, tensor<f32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %z: tensor<f32>) {
  // expected-error @+1 {{has an unknown attribute "backwards"}}
  %r:2 = tm_tensor.scan dimension(0) inclusive(true) {backwards} ins(%x : tensor<4xf32>)
      outs(%x, %z : tensor<4xf32>, tensor<f32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>, tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %z: tensor<f32>) {
  // expected-error @+1 {{has no dimension 1 in 'tensor<4xf32>'}}
  %r:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%x : tensor<4xf32>)
      outs(%x, %z : tensor<4xf32>, tensor<f32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>, tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %z: tensor<f32>) {
  // expected-error @+1 {{needs 'tensor<f32>' for its accumulator, not 'tensor<4xf32>'}}
  %r:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<4xf32>)
      outs(%x, %x : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>, tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %z: tensor<f32>) {
  // expected-error @+1 {{needs a region that takes ('f32', 'f32') and yields 'f32'}}
  %r:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<4xf32>)
      outs(%x, %z : tensor<4xf32>, tensor<f32>) {
  ^bb0(%a: i32, %b: i32):
    tm_tensor.yield %a : i32
  } -> tensor<4xf32>, tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs the tensors to sort in 'outs', and no 'ins'}}
  %r = tm_tensor.sort dimension(0) ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %z: tensor<f32>) {
  // expected-error @+1 {{needs tensors of the same shape}}
  %r:2 = tm_tensor.sort dimension(0) outs(%x, %z : tensor<4xf32>, tensor<f32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>, tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xindex>) {
  // expected-error @+1 {{cannot have elements of type 'index'}}
  %r = tm_tensor.sort dimension(0) outs(%x : tensor<4xindex>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xindex>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs values and perhaps indices in 'ins', and both in 'outs'}}
  %r = tm_tensor.topk dimension(0) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %v: tensor<2xf32>, %i: tensor<2xi64>) {
  // expected-error @+1 {{needs 'tensor<2xi32>' for the best indices, not 'tensor<2xi64>'}}
  %r:2 = tm_tensor.topk dimension(0) ins(%x : tensor<4xf32>)
      outs(%v, %i : tensor<2xf32>, tensor<2xi64>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<2xf32>, tensor<2xi64>
  return
}

// -----

func.func @f(%u: tensor<f32>, %i: tensor<2x1xi32>, %x: tensor<4xf32>) {
  // expected-error @+1 {{needs a list of updates and their indices in 'ins'}}
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%u, %i : tensor<f32>, tensor<2x1xi32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%u: tensor<2xf32>, %i: tensor<2x1xi8>, %x: tensor<4xf32>) {
  // expected-error @+1 {{needs at least one index, of i32 or i64}}
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%u, %i : tensor<2xf32>, tensor<2x1xi8>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%u: tensor<2xf32>, %i: tensor<3x1xi32>, %x: tensor<4xf32>) {
  // expected-error @+1 {{needs 'tensor<2x1xi32>' for its indices}}
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%u, %i : tensor<2xf32>, tensor<3x1xi32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%u: tensor<2xf32>, %i: tensor<2x1xi32>, %x: tensor<4xf32>) {
  // expected-error @+1 {{needs distinct dimensions of 'tensor<4xf32>' in its 'dimension_map'}}
  %r = tm_tensor.scatter {dimension_map = array<i64: 1>} unique_indices(false)
      ins(%u, %i : tensor<2xf32>, tensor<2x1xi32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%u: tensor<2x1x1xf32>, %i: tensor<2x1xi32>, %x: tensor<4xf32>) {
  // expected-error @+1 {{has updates with too many dimensions}}
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%u, %i : tensor<2x1x1xf32>, tensor<2x1xi32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%u: tensor<2xf32>, %i: tensor<2x1xi32>, %x: tensor<4x4xf32>) {
  // expected-error @+1 {{has neither an index nor updates for dimension 1}}
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%u, %i : tensor<2xf32>, tensor<2x1xi32>) outs(%x : tensor<4x4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%u: tensor<2x5xf32>, %i: tensor<2x1xi32>, %x: tensor<4xf32>) {
  // expected-error @+1 {{has updates that are too large for dimension 0}}
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%u, %i : tensor<2x5xf32>, tensor<2x1xi32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{needs a query, a key, a value and perhaps a mask in 'ins'}}
  %r = tm_tensor.attention ins(%x, %x : tensor<4x4xf32>, tensor<4x4xf32>)
      outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs operands of one rank, which is at least 2}}
  %r = tm_tensor.attention ins(%x, %x, %x : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
      outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4x4xf64>) {
  // expected-error @+1 {{needs elements of f32, f16 or bf16, or i1 in its mask, not 'f64'}}
  %r = tm_tensor.attention ins(%x, %x, %x : tensor<4x4xf64>, tensor<4x4xf64>, tensor<4x4xf64>)
      outs(%x : tensor<4x4xf64>) -> tensor<4x4xf64>
  return
}
