func.func @scale_by_argument(%x: tensor<?xf32>, %factor: f32) -> tensor<?xf32> {
  %y = hook.scale %x, %factor : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @scale_by_computed(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %element = tensor.extract %x[%n] : tensor<?xf32>
  %factor = math.sqrt %element : f32
  %y = hook.scale %x, %factor : (tensor<?xf32>, f32) -> tensor<?xf32>
  %z = hook.scale %y, %element : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %z : tensor<?xf32>
}

func.func @scale_in_loop(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x, %factor = %one) -> (tensor<?xf32>, f32) {
    %next = arith.addf %factor, %one : f32
    %z = hook.scale %y, %factor : (tensor<?xf32>, f32) -> tensor<?xf32>
    scf.yield %z, %next : tensor<?xf32>, f32
  }
  return %last#0 : tensor<?xf32>
}

func.func @window(%x: tensor<?xf32>, %start: index, %length: index) -> tensor<?xf32> {
  %roots = math.sqrt %x : tensor<?xf32>
  %y = hook.window %roots, %start, %length : (tensor<?xf32>, index, index) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @window_from_data(%x: tensor<?xf32>, %starts: tensor<2xi32>) -> tensor<3xf32> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %word = tensor.extract %starts[%c1] : tensor<2xi32>
  %start = arith.index_cast %word : i32 to index
  %y = hook.window %x, %start, %c3 : (tensor<?xf32>, index, index) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// The region uses a float, an index and a tensor from outside, and can divide by zero or read out of bounds.
func.func @map(%x: tensor<?xf32>, %table: tensor<?xf32>, %bias: f32, %n: index) -> tensor<?xf32> {
  %y = hook.map %x : (tensor<?xf32>) -> tensor<?xf32> {
  ^bb0(%element: f32, %i: index):
    %at = arith.divui %i, %n : index
    %entry = tensor.extract %table[%at] : tensor<?xf32>
    %product = arith.mulf %element, %entry : f32
    %sum = arith.addf %product, %bias : f32
    hook.yield %sum : f32
  }
  return %y : tensor<?xf32>
}

// An index has 64 bits in the region too.
func.func @map_wide(%x: tensor<?xi64>, %n: index) -> tensor<?xi64> {
  %y = hook.map %x : (tensor<?xi64>) -> tensor<?xi64> {
  ^bb0(%element: i64, %i: index):
    %product = arith.muli %i, %n : index
    %wide = arith.index_cast %product : index to i64
    %sum = arith.addi %element, %wide : i64
    hook.yield %sum : i64
  }
  return %y : tensor<?xi64>
}

func.func @unzip(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %even, %odd = hook.unzip %x : (tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>)
  return %even, %odd : tensor<?xf32>, tensor<?xf32>
}

func.func @unzip_one(%x: tensor<1xf32>) -> (tensor<1xf32>, tensor<0xf32>) {
  %even, %odd = hook.unzip %x : (tensor<1xf32>) -> (tensor<1xf32>, tensor<0xf32>)
  return %even, %odd : tensor<1xf32>, tensor<0xf32>
}

func.func @unzip_and_add(%x: tensor<?xf32>) -> tensor<?xf32> {
  %even, %odd = hook.unzip %x : (tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>)
  %sum = arith.addf %even, %odd : tensor<?xf32>
  return %sum : tensor<?xf32>
}

func.func @center(%x: tensor<?x?xf32>, %start: f32) -> (tensor<?x?xf32>, tensor<?xf32>) {
  %twice = hook.scale %x, %start : (tensor<?x?xf32>, f32) -> tensor<?x?xf32>
  %centered, %totals = hook.center %twice, %start : (tensor<?x?xf32>, f32) -> (tensor<?x?xf32>, tensor<?xf32>)
  %negated = arith.negf %centered : tensor<?x?xf32>
  %roots = math.sqrt %totals : tensor<?xf32>
  return %negated, %roots : tensor<?x?xf32>, tensor<?xf32>
}

// A dimension of size 1 does not keep a consumer out of the kernel.
func.func @center_one_row(%x: tensor<1x77xf32>, %start: f32) -> tensor<1x77xf32> {
  %centered, %totals = hook.center %x, %start : (tensor<1x77xf32>, f32) -> (tensor<1x77xf32>, tensor<1xf32>)
  %negated = arith.negf %centered : tensor<1x77xf32>
  %twice = arith.addf %negated, %negated : tensor<1x77xf32>
  return %twice : tensor<1x77xf32>
}

func.func @totals(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %start = arith.constant 2.0 : f32
  %centered, %totals = hook.center %x, %start : (tensor<?x?xf32>, f32) -> (tensor<?x?xf32>, tensor<?xf32>)
  return %totals : tensor<?xf32>
}

func.func @totals_of_nothing(%x: tensor<3x0xf32>) -> (tensor<3x0xf32>, tensor<3xf32>) {
  %start = arith.constant 2.0 : f32
  %centered, %totals = hook.center %x, %start : (tensor<3x0xf32>, f32) -> (tensor<3x0xf32>, tensor<3xf32>)
  return %centered, %totals : tensor<3x0xf32>, tensor<3xf32>
}

func.func @abs(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = hook.abs %x : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @last(%x: tensor<?xi32>) -> tensor<i32> {
  %y = hook.last %x : (tensor<?xi32>) -> tensor<i32>
  return %y : tensor<i32>
}
