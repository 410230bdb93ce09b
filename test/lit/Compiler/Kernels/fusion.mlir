// What shares a kernel.

// RUN: tospirv-opt %s --linalg-to-spirv="target=%S/../Inputs/no-fallbacks.json max-specializations=0" \
// RUN: | FileCheck %s --implicit-check-not=tospirv.dispatch --implicit-check-not=tospirv.read

// CHECK-LABEL: func.func @softmax
// CHECK: tospirv.dispatch
func.func @softmax(%x: tensor<2x?x?xf32>) -> tensor<2x?x?xf32> {
  %r = linalg.softmax dimension(2) ins(%x : tensor<2x?x?xf32>) outs(%x : tensor<2x?x?xf32>) -> tensor<2x?x?xf32>
  return %r : tensor<2x?x?xf32>
}

// As torch-mlir writes it, with the reduced dimension kept.
// CHECK-LABEL: func.func @layer_normalization
// CHECK: tospirv.dispatch
func.func @layer_normalization(%x: tensor<6x32xf32>, %gain: tensor<32xf32>)
    -> tensor<6x32xf32> {
  %zero = arith.constant 0.0 : f32
  %n = arith.constant 32.0 : f32
  %z_e = tensor.empty() : tensor<6x1xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<6x1xf32>) -> tensor<6x1xf32>
  %sum = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<6x32xf32>) outs(%z : tensor<6x1xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<6x1xf32>
  %centred = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i, 0)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %sum : tensor<6x32xf32>, tensor<6x1xf32>) outs(%x : tensor<6x32xf32>) {
  ^bb0(%v: f32, %t: f32, %o: f32):
    %mean = arith.divf %t, %n : f32
    %s = arith.subf %v, %mean : f32
    linalg.yield %s : f32
  } -> tensor<6x32xf32>
  %squares = arith.mulf %centred, %centred : tensor<6x32xf32>
  %spread = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%squares : tensor<6x32xf32>) outs(%z : tensor<6x1xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<6x1xf32>
  %scale = math.rsqrt %spread : tensor<6x1xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i, 0)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%centred, %scale, %gain : tensor<6x32xf32>, tensor<6x1xf32>, tensor<32xf32>) outs(%x : tensor<6x32xf32>) {
  ^bb0(%v: f32, %k: f32, %g: f32, %o: f32):
    %p = arith.mulf %v, %k : f32
    %s = arith.mulf %p, %g : f32
    linalg.yield %s : f32
  } -> tensor<6x32xf32>
  return %r : tensor<6x32xf32>
}

// CHECK-LABEL: func.func @linear_bias_activation
// CHECK: tospirv.dispatch
func.func @linear_bias_activation(%x: tensor<6x32xf32>, %w: tensor<8x32xf32>, %bias: tensor<8xf32>)
    -> tensor<6x8xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<32x8xf32>
  %t = linalg.transpose ins(%w : tensor<8x32xf32>) outs(%e : tensor<32x8xf32>) permutation = [1, 0]
  %z_e = tensor.empty() : tensor<6x8xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<6x8xf32>) -> tensor<6x8xf32>
  %p = linalg.matmul
      ins(%x, %t : tensor<6x32xf32>, tensor<32x8xf32>)
      outs(%z : tensor<6x8xf32>) -> tensor<6x8xf32>
  %b = linalg.broadcast ins(%bias : tensor<8xf32>) outs(%z : tensor<6x8xf32>) dimensions = [0]
  %sum = arith.addf %p, %b : tensor<6x8xf32>
  %r = math.tanh %sum : tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}

// CHECK-LABEL: func.func @dequantized_product
// CHECK: tospirv.dispatch
func.func @dequantized_product(%x: tensor<6x32xf32>, %w: tensor<32x8xi8>) -> tensor<6x8xf32> {
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %e = tensor.empty() : tensor<32x8xf32>
  %real = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%w : tensor<32x8xi8>) outs(%e : tensor<32x8xf32>) {
  ^bb0(%q: i8, %o: f32):
    %f = arith.sitofp %q : i8 to f32
    %s = arith.mulf %f, %half : f32
    linalg.yield %s : f32
  } -> tensor<32x8xf32>
  %z_e = tensor.empty() : tensor<6x8xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<6x8xf32>) -> tensor<6x8xf32>
  %p = linalg.matmul
      ins(%x, %real : tensor<6x32xf32>, tensor<32x8xf32>)
      outs(%z : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %p : tensor<6x8xf32>
}

// CHECK-LABEL: func.func @padded_convolution
// CHECK: tospirv.dispatch
func.func @padded_convolution(%x: tensor<1x8x4xf32>, %w: tensor<3x4x4xf32>) -> tensor<32xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 1, 0] high[0, 1, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x8x4xf32> to tensor<1x10x4xf32>
  %z_e = tensor.empty() : tensor<1x8x4xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<1x8x4xf32>) -> tensor<1x8x4xf32>
  %conv = linalg.conv_1d_nwc_wcf
      ins(%padded, %w : tensor<1x10x4xf32>, tensor<3x4x4xf32>)
      outs(%z : tensor<1x8x4xf32>) -> tensor<1x8x4xf32>
  %flat = tensor.collapse_shape %conv [[0, 1, 2]] : tensor<1x8x4xf32> into tensor<32xf32>
  %r = math.exp %flat : tensor<32xf32>
  return %r : tensor<32xf32>
}

// A product would compute each exponential many times.
// CHECK-LABEL: func.func @costly_producer
// CHECK: tospirv.dispatch @elementwise
// CHECK: tospirv.dispatch @contraction
func.func @costly_producer(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %e = math.exp %x : tensor<8x8xf32>
  %p = linalg.matmul
      ins(%e, %x : tensor<8x8xf32>, tensor<8x8xf32>)
      outs(%x : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %p : tensor<8x8xf32>
}

// Rows of another length would be spread as the reduction's are.
// CHECK-LABEL: func.func @consumer_of_longer_rows
// CHECK: tospirv.dispatch @reduction
// CHECK: tospirv.dispatch @elementwise
func.func @consumer_of_longer_rows(%x: tensor<8x4xf32>, %start: tensor<8xf32>, %y: tensor<8x999xf32>)
    -> tensor<8x999xf32> {
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<8x4xf32>) outs(%start : tensor<8xf32>) dimensions = [1]
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%sums : tensor<8xf32>) outs(%y : tensor<8x999xf32>) {
  ^bb0(%sum: f32, %element: f32):
    %share = arith.divf %element, %sum : f32
    linalg.yield %share : f32
  } -> tensor<8x999xf32>
  return %r : tensor<8x999xf32>
}

// CHECK-LABEL: func.func @identical_kernels
// CHECK: tospirv.dispatch @[[KERNEL:contraction_[0-9]+]][
// CHECK: tospirv.dispatch @[[KERNEL]][
func.func @identical_kernels(%x: tensor<4x9xf32>, %v: tensor<9x9xf32>, %w: tensor<9x9xf32>)
    -> tensor<4x9xf32> {
  %zero = arith.constant 0.0 : f32
  %z_e = tensor.empty() : tensor<4x9xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<4x9xf32>) -> tensor<4x9xf32>
  %p = linalg.matmul
      ins(%x, %v : tensor<4x9xf32>, tensor<9x9xf32>)
      outs(%z : tensor<4x9xf32>) -> tensor<4x9xf32>
  %q = linalg.matmul
      ins(%p, %w : tensor<4x9xf32>, tensor<9x9xf32>)
      outs(%z : tensor<4x9xf32>) -> tensor<4x9xf32>
  return %q : tensor<4x9xf32>
}

// An integer that only kernels need stays on the device.
// CHECK-LABEL: func.func @scalar_between_kernels
// CHECK: tospirv.dispatch @reduction
// CHECK: tospirv.dispatch @elementwise
func.func @scalar_between_kernels(%x: tensor<9xi32>, %y: tensor<5xi32>) -> tensor<5xi32> {
  %zero_i32 = arith.constant 0 : i32
  %z_e = tensor.empty() : tensor<i32>
  %z = linalg.fill ins(%zero_i32 : i32) outs(%z_e : tensor<i32>) -> tensor<i32>
  %sum = linalg.dot ins(%x, %x : tensor<9xi32>, tensor<9xi32>) outs(%z : tensor<i32>) -> tensor<i32>
  %k = tensor.extract %sum[] : tensor<i32>
  %all = tensor.splat %k : tensor<5xi32>
  %r = arith.muli %all, %y : tensor<5xi32>
  return %r : tensor<5xi32>
}

// CHECK-LABEL: func.func @reshape_is_free
// CHECK: tospirv.reshape
func.func @reshape_is_free(%x: tensor<?x4xf32>) -> tensor<?xf32> {
  %r = tensor.collapse_shape %x [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}
