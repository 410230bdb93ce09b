// Each function fails for the input below it.

// RUN: tospirv-compile %s -o %t
// DEFINE: %{fails} = not tospirv-run %t

func.func @assert_on_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %ok = arith.cmpi ugt, %n, %c2 : index
  cf.assert %ok, "too \"few\" elements"
  return %x : tensor<?xf32>
}
// RUN: %{fails} --function=assert_on_size --input=2xf32=1,2 2>&1 \
// RUN: | FileCheck %s --check-prefix=ASSERT-ON-SIZE
// ASSERT-ON-SIZE: too "few" elements

func.func @assert_on_data(%x: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %y = math.log %x : tensor<2xf32>
  %v = tensor.extract %y[%c1] : tensor<2xf32>
  %ok = arith.cmpf ord, %v, %v : f32
  cf.assert %ok, "the logarithm is not a number"
  return %y : tensor<2xf32>
}
// RUN: %{fails} --function=assert_on_data --input=2xf32=1,-2 2>&1 \
// RUN: | FileCheck %s --check-prefix=ASSERT-ON-DATA
// ASSERT-ON-DATA: the logarithm is not a number

// The element that fails is not among those that are used.
func.func @assert_in_sliced_producer(%x: tensor<3xf32>) -> tensor<2xf32> {
  %zero = arith.constant 0.0 : f32
  %y = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) {
  ^bb0(%v: f32, %o: f32):
    %ok = arith.cmpf oge, %v, %zero : f32
    cf.assert %ok, "negative element"
    %s = math.sqrt %v : f32
    linalg.yield %s : f32
  } -> tensor<3xf32>
  %r = tensor.extract_slice %y[0] [2] [1] : tensor<3xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}
// RUN: %{fails} --function=assert_in_sliced_producer --input=3xf32=1,2,-3 2>&1 \
// RUN: | FileCheck %s --check-prefix=ASSERT-IN-SLICED-PRODUCER
// ASSERT-IN-SLICED-PRODUCER: negative element

func.func @assert_in_unused_consumer(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %one = arith.constant 1.0 : f32
  %p = linalg.matmul
      ins(%x, %x : tensor<2x2xf32>, tensor<2x2xf32>)
      outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  %unused = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%p : tensor<2x2xf32>) outs(%x : tensor<2x2xf32>) {
  ^bb0(%v: f32, %o: f32):
    %ok = arith.cmpf olt, %v, %one : f32
    cf.assert %ok, "the product is too large"
    linalg.yield %v : f32
  } -> tensor<2x2xf32>
  return %p : tensor<2x2xf32>
}
// RUN: %{fails} --function=assert_in_unused_consumer --input=2x2xf32=0,0,0,1 2>&1 \
// RUN: | FileCheck %s --check-prefix=ASSERT-IN-UNUSED-CONSUMER
// ASSERT-IN-UNUSED-CONSUMER: the product is too large

func.func @assert_in_loop(%m: memref<3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero_i32 = arith.constant 0 : i32
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %v = memref.load %m[%i] : memref<3xi32>
    %ok = arith.cmpi ne, %v, %zero_i32 : i32
    cf.assert %ok, "a zero"
  }
  return
}
// RUN: %{fails} --function=assert_in_loop --input=3xi32=1,0,1 2>&1 \
// RUN: | FileCheck %s --check-prefix=ASSERT-IN-LOOP
// ASSERT-IN-LOOP: a zero

func.func @product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %p = linalg.matmul
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%b : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %p : tensor<?x?xf32>
}
// RUN: %{fails} --function=product --input=2x3xf32=1,2,3,4,5,6 --input=2x2xf32=1,2,3,4 2>&1 \
// RUN: | FileCheck %s --check-prefix=PRODUCT
// PRODUCT: run-time-errors.mlir:{{[0-9]+:[0-9]+}}: linalg.matmul: dimension 1 of operand 0 contradicts the sizes of the other operands

func.func @window(%x: tensor<?xf32>, %w: tensor<2xf32>) -> tensor<?xf32> {
  %r = linalg.conv_1d
      ins(%x, %w : tensor<?xf32>, tensor<2xf32>)
      outs(%x : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
// RUN: %{fails} --function=window --input=3xf32=1,2,3 --input=2xf32=1,2 2>&1 \
// RUN: | FileCheck %s --check-prefix=WINDOW
// WINDOW: dimension 0 of operand 0 is too small for the elements that are accessed

// The first and the last iteration are in bounds; another corner is not.
func.func @flipped_window(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i - j)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %x : tensor<?xf32>, tensor<?xf32>) outs(%x : tensor<?xf32>) {
  ^bb0(%v: f32, %w: f32, %o: f32):
    %s = math.fma %v, %w, %o : f32
    linalg.yield %s : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}
// RUN: %{fails} --function=flipped_window --input=3xf32=1,2,3 2>&1 \
// RUN: | FileCheck %s --check-prefix=FLIPPED-WINDOW
// FLIPPED-WINDOW: dimension 0 of operand 0 is too small

func.func @sum(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.addf %a, %b : tensor<?xf32>
  return %r : tensor<?xf32>
}
// RUN: %{fails} --function=sum --input=2xf32=1,2 --input=1xf32=1 2>&1 \
// RUN: | FileCheck %s --check-prefix=SUM
// SUM: arith.addf: the operands differ in dimension 0

func.func @fill(%n: index) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %z_e = tensor.empty(%n) : tensor<?xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<?xf32>) -> tensor<?xf32>
  return %z : tensor<?xf32>
}
// RUN: %{fails} --function=fill --input=index=-1 2>&1 \
// RUN: | FileCheck %s --check-prefix=FILL
// FILL: tensor.empty: a size is negative

func.func @slice(%x: tensor<4xf32>, %at: index) -> tensor<2xf32> {
  %r = tensor.extract_slice %x[%at] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}
// RUN: %{fails} --function=slice --input=4xf32=1,2,3,4 --input=index=3 2>&1 \
// RUN: | FileCheck %s --check-prefix=SLICE
// SLICE: the slice is out of bounds in dimension 0

func.func @insertion(%x: tensor<?xf32>, %size: index, %stride: index) -> tensor<?xf32> {
  %r = tensor.insert_slice %x into %x[0] [%size] [%stride] : tensor<?xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}
// RUN: %{fails} --function=insertion --input=2xf32=1,2 --input=index=2 --input=index=0 2>&1 \
// RUN: | FileCheck %s --check-prefix=INSERTION
// INSERTION: a stride is not positive
// RUN: %{fails} --function=insertion --input=2xf32=1,2 --input=index=1 --input=index=1 2>&1 \
// RUN: | FileCheck %s --check-prefix=INSERTION-2
// INSERTION-2: the slice and the source differ in dimension 0

func.func @cast(%x: tensor<?xf32>) -> tensor<3xf32> {
  %r = tensor.cast %x : tensor<?xf32> to tensor<3xf32>
  return %r : tensor<3xf32>
}
// RUN: %{fails} --function=cast --input=2xf32=1,2 2>&1 \
// RUN: | FileCheck %s --check-prefix=CAST
// CAST: tensor.cast: the source and the result differ in dimension 0

// The number of elements is right, but not that of each dimension.
func.func @expansion(%x: tensor<?x?xf32>, %a: index, %b: index) -> tensor<?x?x2xf32> {
  %r = tensor.expand_shape %x [[0], [1, 2]] output_shape [%a, %b, 2] : tensor<?x?xf32> into tensor<?x?x2xf32>
  return %r : tensor<?x?x2xf32>
}
// RUN: %{fails} --function=expansion --input=2x2xf32=1,2,3,4 --input=index=1 --input=index=2 2>&1 \
// RUN: | FileCheck %s --check-prefix=EXPANSION
// EXPANSION: tensor.expand_shape: the result has another number of elements

func.func @reshape(%x: tensor<4xf32>, %shape: tensor<2xi32>) -> tensor<?x?xf32> {
  %r = tensor.reshape %x(%shape) : (tensor<4xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// RUN: %{fails} --function=reshape --input=4xf32=1,2,3,4 --input=2xi32=3,2 2>&1 \
// RUN: | FileCheck %s --check-prefix=RESHAPE
// RESHAPE: tensor.reshape: the result has another number of elements

func.func @padding(%x: tensor<?xf32>) -> tensor<4xf32> {
  %zero = arith.constant 0.0 : f32
  %r = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<?xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}
// RUN: %{fails} --function=padding --input=2xf32=1,2 2>&1 \
// RUN: | FileCheck %s --check-prefix=PADDING
// PADDING: the padded source and the result differ in dimension 0

func.func @concatenation(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<3x?xf32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<3x?xf32>
  return %r : tensor<3x?xf32>
}
// RUN: %{fails} --function=concatenation --input=1x2xf32=1,2 --input=2x1xf32=1,2 2>&1 \
// RUN: | FileCheck %s --check-prefix=CONCATENATION
// CONCATENATION: tensor.concat: the inputs differ in dimension 1
// RUN: %{fails} --function=concatenation --input=1x2xf32=1,2 --input=1x2xf32=1,2 2>&1 \
// RUN: | FileCheck %s --check-prefix=CONCATENATION-2
// CONCATENATION-2: the sizes of the inputs do not add up to that of the result

func.func @packing(%x: tensor<?xf32>, %tiles: index, %tile: index) -> tensor<?x?xf32> {
  %e = tensor.empty(%tiles, %tile) : tensor<?x?xf32>
  %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%tile] into %e : tensor<?xf32> -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// RUN: %{fails} --function=packing --input=3xf32=1,2,3 --input=index=2 --input=index=0 2>&1 \
// RUN: | FileCheck %s --check-prefix=PACKING
// PACKING: a tile size is not positive
// RUN: %{fails} --function=packing --input=3xf32=1,2,3 --input=index=2 --input=index=2 2>&1 \
// RUN: | FileCheck %s --check-prefix=PACKING-2
// PACKING-2: the tile does not divide dimension 0
// RUN: %{fails} --function=packing --input=3xf32=1,2,3 --input=index=2 --input=index=3 2>&1 \
// RUN: | FileCheck %s --check-prefix=PACKING-3
// PACKING-3: the packed and unpacked tile counts differ in dimension 0

func.func @view(%m: memref<4xf32>, %stride: index) {
  %v = memref.reinterpret_cast %m to offset: [1], sizes: [2], strides: [%stride] : memref<4xf32> to memref<2xf32, strided<[?], offset: 1>>
  linalg.exp
      ins(%v : memref<2xf32, strided<[?], offset: 1>>)
      outs(%v : memref<2xf32, strided<[?], offset: 1>>)
  return
}
// RUN: %{fails} --function=view --input=4xf32=1,2,3,4 --input=index=3 2>&1 \
// RUN: | FileCheck %s --check-prefix=VIEW
// VIEW: the view reaches outside its memref
// RUN: %{fails} --function=view --input=4xf32=1,2,3,4 --input=index=-2 2>&1 \
// RUN: | FileCheck %s --check-prefix=VIEW-2
// VIEW-2: the view reaches outside its memref

func.func @layout(%m: memref<4xf32>, %stride: index) {
  %v = memref.subview %m[0] [2] [%stride] : memref<4xf32> to memref<2xf32, strided<[?]>>
  %dense = memref.cast %v : memref<2xf32, strided<[?]>> to memref<2xf32>
  linalg.exp ins(%dense : memref<2xf32>) outs(%dense : memref<2xf32>)
  return
}
// RUN: %{fails} --function=layout --input=4xf32=1,2,3,4 --input=index=2 2>&1 \
// RUN: | FileCheck %s --check-prefix=LAYOUT
// LAYOUT: memref.cast: the layout is not the one that the result's type states

func.func @element(%x: tensor<2x2xi32>, %j: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %v = tensor.extract %x[%c0, %j] : tensor<2x2xi32>
  %n = arith.index_cast %v : i32 to index
  %r_e = tensor.empty(%n) : tensor<?xf32>
  %r = linalg.fill ins(%zero : f32) outs(%r_e : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
// RUN: %{fails} --function=element --input=2x2xi32=1,2,3,4 --input=index=2 2>&1 \
// RUN: | FileCheck %s --check-prefix=ELEMENT
// ELEMENT: tensor.extract: the index is out of bounds in dimension 1

func.func @huge_loop(%m: memref<1xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one_i32 = arith.constant 1 : i32
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %old = memref.atomic_rmw addi %one_i32, %m[%c0] : (i32, memref<1xi32>) -> i32
  }
  return
}
// RUN: %{fails} --function=huge_loop --input=1xi32=0 --input=index=100000 2>&1 \
// RUN: | FileCheck %s --check-prefix=HUGE-LOOP
// HUGE-LOOP: a parallel loop has more than 2^31 - 1 iterations

func.func @huge_index(%x: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c40 = arith.constant 40 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = arith.shli %n, %c40 : index
  return %r : index
}
// RUN: %{fails} --function=huge_index --input=1xf32=0 2>&1 \
// RUN: | FileCheck %s --check-prefix=HUGE-INDEX
// HUGE-INDEX: an index does not fit in 32 bits

// The broadcast is fused, so no allocation would notice its size.
func.func @fused_size(%x: tensor<?xf32>, %init: tensor<f32>) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %empty = tensor.empty(%n, %n) : tensor<?x?xf32>
  %square = linalg.broadcast ins(%x : tensor<?xf32>) outs(%empty : tensor<?x?xf32>) dimensions = [0]
  %flat = tensor.collapse_shape %square [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %r = linalg.reduce { arith.maximumf } ins(%flat : tensor<?xf32>) outs(%init : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}
// RUN: %{fails} --function=fused_size --input=65536xf32=1 --input=f32=0 2>&1 \
// RUN: | FileCheck %s --check-prefix=FUSED-SIZE
// FUSED-SIZE: there are more than 2^31 - 1 elements

func.func @negative_shape(%a: tensor<?xf32>, %shape: tensor<2xi32>, %i: index) -> f32 {
  %m = tensor.reshape %a(%shape) : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %r = tensor.extract %m[%i, %i] : tensor<?x?xf32>
  return %r : f32
}
// RUN: %{fails} --function=negative_shape --input=6xf32=1 --input=2xi32=-2,-3 --input=index=5000 2>&1 \
// RUN: | FileCheck %s --check-prefix=NEGATIVE-SHAPE
// NEGATIVE-SHAPE: a size is negative

func.func @view_of_a_choice(%which: i1, %a: memref<8xf32>, %b: memref<8xf32>, %offset: index) {
  %chosen = arith.select %which, %a, %b : memref<8xf32>
  %view = memref.reinterpret_cast %chosen to offset: [%offset], sizes: [4], strides: [1]
      : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
  linalg.exp ins(%view : memref<4xf32, strided<[1], offset: ?>>) outs(%view : memref<4xf32, strided<[1], offset: ?>>)
  return
}
// RUN: %{fails} --function=view_of_a_choice --input=i1=1 --input=8xf32=0 --input=8xf32=0 --input=index=6 2>&1 \
// RUN: | FileCheck %s --check-prefix=VIEW-OF-A-CHOICE
// VIEW-OF-A-CHOICE: the view reaches outside its memref

// The verifier tries (0, 0) and (7, 7), where this is 0.
func.func @other_corners(%a: tensor<4xf32>, %out: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i - j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<4xf32>) outs(%out : tensor<8x8xf32>) {
  ^bb0(%x: f32, %unused: f32):
    linalg.yield %x : f32
  } -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}
// RUN: %{fails} --function=other_corners --input=4xf32=0 --input=8x8xf32=0 2>&1 \
// RUN: | FileCheck %s --check-prefix=OTHER-CORNERS
// OTHER-CORNERS: dimension 0 of operand 0 is too small

// The loop folds away between the two rounds of checks.
func.func @view_of_a_loop(%a: memref<8xf32>, %offset: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %same = scf.for %i = %c0 to %offset step %c1 iter_args(%m = %a) -> memref<8xf32> {
    scf.yield %m : memref<8xf32>
  }
  %view = memref.reinterpret_cast %same to offset: [%offset], sizes: [4], strides: [1]
      : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
  linalg.exp ins(%view : memref<4xf32, strided<[1], offset: ?>>) outs(%view : memref<4xf32, strided<[1], offset: ?>>)
  return
}
// RUN: %{fails} --function=view_of_a_loop --input=8xf32=0 --input=index=6 2>&1 \
// RUN: | FileCheck %s --check-prefix=VIEW-OF-A-CHOICE
