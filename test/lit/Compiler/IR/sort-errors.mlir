// RUN: tospirv-opt %s --split-input-file --verify-diagnostics

func.func @shapes(%x: tensor<4xf32>, %y: tensor<5xf32>) {
  // expected-error @+1 {{needs one or more inputs of the same shape}}
  %r:2 = tospirv.sort %x, %y dimension = 0 : tensor<4xf32>, tensor<5xf32> {
  ^bb0(%a: f32, %c: f32, %b: f32, %d: f32):
    %less = arith.cmpf olt, %a, %b : f32
    tospirv.yield %less : i1
  }
  return
}

// -----

func.func @dimension(%x: tensor<4xi1>) {
  // expected-error @+1 {{has a dimension that its inputs lack}}
  %r = tospirv.sort %x dimension = -1 : tensor<4xi1> {
  ^bb0(%a: i1, %b: i1):
    tospirv.yield %a : i1
  }
  return
}

// -----

func.func @results(%x: tensor<3x4xi1>, %k: index) {
  // expected-error @+1 {{needs a result for each input, of the same type but for a common size in the sorted dimension}}
  %r = tospirv.top_k %k of %x dimension = 0 : tensor<3x4xi1> -> tensor<3x2xi1> {
  ^bb0(%a: i1, %b: i1):
    tospirv.yield %a : i1
  }
  return
}

// -----

func.func @count(%x: tensor<4xi1>, %k: index) {
  // expected-error @+1 {{cannot take 5 entries of 4}}
  %r = tospirv.top_k %k of %x dimension = 0 : tensor<4xi1> -> tensor<5xi1> {
  ^bb0(%a: i1, %b: i1):
    tospirv.yield %a : i1
  }
  return
}

// -----

func.func @arguments(%x: tensor<4xi1>, %y: tensor<4xi8>) {
  // expected-error @+1 {{needs a comparator that takes an element of each input, and then another of each}}
  %r:2 = tospirv.sort %x, %y dimension = 0 : tensor<4xi1>, tensor<4xi8> {
  ^bb0(%a: i1, %b: i1, %c: i8, %d: i8):
    tospirv.yield %a : i1
  }
  return
}

// -----

func.func @yield(%x: tensor<4xi8>) {
  // expected-error @+1 {{must end with a tospirv.yield of one i1}}
  %r = tospirv.sort %x dimension = 0 : tensor<4xi8> {
  ^bb0(%a: i8, %b: i8):
    tospirv.yield %a : i8
  }
  return
}

// -----

func.func @effects(%x: tensor<4xi1>, %m: memref<i1>) {
  %r = tospirv.sort %x dimension = 0 : tensor<4xi1> {
  ^bb0(%a: i1, %b: i1):
    // expected-error @+1 {{has effects, which a comparator cannot}}
    memref.store %b, %m[] : memref<i1>
    tospirv.yield %a : i1
  }
  return
}

// -----

func.func @strategy(%x: tensor<4xi1>) {
  // expected-error @+1 {{can only have a #tospirv.sorting as its strategy}}
  %r = tospirv.sort %x dimension = 0 {tospirv.strategy = 3} : tensor<4xi1> {
  ^bb0(%a: i1, %b: i1):
    tospirv.yield %a : i1
  }
  return
}

// -----

// expected-error @+1 {{the tile and the invocations must be from 1 to 1024}}
#empty = #tospirv.sorting<tile = 0, invocations = 8>

// -----

// expected-error @+1 {{the invocations of a staged sort must be a power of two}}
#odd = #tospirv.sorting<tile = 4, invocations = 24, staged = true>
