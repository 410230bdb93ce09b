// RUN: tospirv-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{needs an input}}
  "tospirv.scan"() <{dimension = 0, operandSegmentSizes = array<i32: 0, 0>}> ({
  ^bb0(%a: f32, %b: f32):
    tospirv.yield %a : f32
  }) : () -> ()
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %y: tensor<5xf32>) {
  // expected-error @+1 {{needs inputs of the same shape}}
  %r:2 = tospirv.scan %x, %y dimension = 0 : tensor<4xf32>, tensor<5xf32> {
  ^bb0(%a: f32, %b: f32):
    tospirv.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: tensor<4xindex>) {
  // expected-error @+1 {{needs elements that are integers, floats or complex numbers, not 'index'}}
  %r = tospirv.scan %x dimension = 0 : tensor<4xindex> {
  ^bb0(%a: index, %b: index):
    tospirv.yield %a : index
  }
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{has no dimension -1 in 'tensor<4xf32>'}}
  %r = tospirv.scan %x dimension = -1 : tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    tospirv.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{is exclusive, and so needs 'from'}}
  %r = tospirv.scan exclusive %x dimension = 0 : tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    tospirv.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs in 'from' a tensor like each input, without dimension 0}}
  %r = tospirv.scan %x from(%x : tensor<4xf32>) dimension = 0 : tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    tospirv.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs a region that takes two states, each of ('f32')}}
  %r = tospirv.scan %x dimension = 0 : tensor<4xf32> {
  ^bb0(%a: f32):
    tospirv.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{must end with a tospirv.yield of ('f32')}}
  %r = tospirv.scan %x dimension = 0 : tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    tospirv.yield %a, %b : f32, f32
  }
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %m: memref<f32>) {
  // expected-error @+3 {{has effects, which the region of a scan cannot}}
  %r = tospirv.scan %x dimension = 0 : tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    memref.store %a, %m[] : memref<f32>
    tospirv.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %n: index) {
  // expected-error @+1 {{needs a result for each input, and a carry unless it gives totals}}
  %r = tospirv.scan_parts %x dimension = 0 length = %n times 16 : tensor<4xf32> -> tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    tospirv.yield %a : f32
  }
  return
}
