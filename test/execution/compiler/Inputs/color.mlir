// The example's ops and type, in the places that a program can put them.
#each = affine_map<(i) -> (i)>
#all = affine_map<(i) -> ()>

func.func @tensors(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %light = color.screen %x, %y : tensor<?xf32>
  %mixed = color.mix %x, %light, %y : tensor<?xf32>
  return %mixed : tensor<?xf32>
}

func.func @halves(%x: tensor<?xf16>, %y: tensor<?xf16>) -> tensor<?xf16> {
  %light = color.screen %x, %y : tensor<?xf16>
  %mixed = color.mix %x, %light, %y : tensor<?xf16>
  return %mixed : tensor<?xf16>
}

func.func @wide(%x: memref<2x7xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1)
      threads(%g, %h, %i) in (%j = %c1, %k = %c1, %l = %c1) {
    %pad = arith.constant 0.0 : f32
    %old = vector.transfer_read %x[%c0, %c0], %pad : memref<2x7xf32>, vector<2x7xf32>
    %light = color.screen %old, %old : vector<2x7xf32>
    %new = color.mix %old, %light, %old : vector<2x7xf32>
    vector.transfer_write %new, %x[%c0, %c0] : vector<2x7xf32>, memref<2x7xf32>
    gpu.terminator
  }
  return
}

func.func @weigh(%pixels: tensor<?xi32>, %weights: i32) -> tensor<i32> {
  %zero = arith.constant dense<0> : tensor<i32>
  %total = linalg.generic {indexing_maps = [#each, #all], iterator_types = ["reduction"]}
      ins(%pixels : tensor<?xi32>) outs(%zero : tensor<i32>) {
  ^bb0(%pixel: i32, %sum: i32):
    %weighed = color.weigh %pixel, %weights
    %next = arith.addi %sum, %weighed : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  return %total : tensor<i32>
}

func.func private @grey(%level: f32) -> !color.rgb {
  %grey = color.make %level, %level, %level
  return %grey : !color.rgb
}

// The distance from (x, 0, 0) to the nearest of white, black and the greys 1/4 and 1/2.
func.func @control_flow(%levels: tensor<?xf32>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %zero = arith.constant 0.0 : f32
  %quarter = arith.constant 0.25 : f32
  %one = arith.constant 1.0 : f32
  %black = func.call @grey(%zero) : (f32) -> !color.rgb
  %distances = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]}
      outs(%levels : tensor<?xf32>) {
  ^bb0(%level: f32):
    %red = color.make %level, %zero, %zero
    %white = func.call @grey(%one) : (f32) -> !color.rgb
    %toWhite = color.distance %red, %white
    %toBlack = color.distance %red, %black
    %isLight = arith.cmpf olt, %toWhite, %toBlack : f32
    %first = arith.select %isLight, %white, %black : !color.rgb
    %nearest = scf.for %i = %c1 to %c3 step %c1 iter_args(%best = %first) -> !color.rgb : i32 {
      %count = arith.sitofp %i : i32 to f32
      %shade = arith.mulf %count, %quarter : f32
      %grey = func.call @grey(%shade) : (f32) -> !color.rgb
      %old = color.distance %red, %best
      %new = color.distance %red, %grey
      %isNearer = arith.cmpf olt, %new, %old : f32
      %better = scf.if %isNearer -> !color.rgb {
        scf.yield %grey : !color.rgb
      } else {
        scf.yield %best : !color.rgb
      }
      scf.yield %better : !color.rgb
    }
    %distance = color.distance %red, %nearest
    linalg.yield %distance : f32
  } -> tensor<?xf32>
  return %distances : tensor<?xf32>
}

// No loop asks for a kernel here.
func.func @scalars(%x: f32, %pixel: i32) -> (f32, i32) {
  %zero = arith.constant 0.0 : f32
  %black = color.make %zero, %zero, %zero
  %grey = color.make %x, %x, %x
  %distance = color.distance %black, %grey
  %sum = color.weigh %pixel, %pixel
  return %distance, %sum : f32, i32
}
