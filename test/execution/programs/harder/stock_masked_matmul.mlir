// From stock MLIR's transform dialect: a matmul of odd sizes, vectorized with masks.
// REFERENCE: reference
// INPUT: 131x53xf32 uniform -1 1
// INPUT: 53x77xf32 uniform -1 1
// INPUT: 131x77xf32 uniform -1 1
#map = affine_map<()[s0] -> (s0 * 32)>
#map1 = affine_map<()[s0] -> (s0 * -32 + 131, 32)>
#map2 = affine_map<()[s0] -> (s0 * -32 + 77, 32)>
#map3 = affine_map<()[s0, s1] -> (s0 - s1 * (s0 ceildiv 8), s0 ceildiv 8)>
#map4 = affine_map<()[s0] -> (0, s0)>
#map5 = affine_map<()[s0, s1] -> (s1 * (s0 ceildiv 8))>
#map6 = affine_map<(d0) -> (-d0 + 53, 4)>
#map7 = affine_map<(d0, d1) -> (d0, 0, d1)>
#map8 = affine_map<(d0, d1) -> (0, d1, d0)>
#map9 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map10 = affine_map<(d0, d1, d2) -> (d0, d1)>
module {
  func.func @main(%arg0: memref<131x53xf32>, %arg1: memref<53x77xf32>, %arg2: memref<131x77xf32>) -> memref<131x77xf32> {
    %0 = ub.poison : f32
    %c4 = arith.constant 4 : index
    %c53 = arith.constant 53 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c3 = arith.constant 3 : index
    %c5 = arith.constant 5 : index
    gpu.launch blocks(%arg3, %arg4, %arg5) in (%arg9 = %c3, %arg10 = %c5, %arg11 = %c1) threads(%arg6, %arg7, %arg8) in (%arg12 = %c8, %arg13 = %c8, %arg14 = %c1) {
      %block_id_x = gpu.block_id  x
      %block_id_y = gpu.block_id  y
      %1 = affine.apply #map()[%block_id_y]
      %2 = affine.apply #map()[%block_id_x]
      %3 = affine.min #map1()[%block_id_y]
      %4 = affine.min #map2()[%block_id_x]
      %subview = memref.subview %arg0[%1, 0] [%3, 53] [1, 1] : memref<131x53xf32> to memref<?x53xf32, strided<[53, 1], offset: ?>>
      %subview_0 = memref.subview %arg1[0, %2] [53, %4] [1, 1] : memref<53x77xf32> to memref<53x?xf32, strided<[77, 1], offset: ?>>
      %subview_1 = memref.subview %arg2[%1, %2] [%3, %4] [1, 1] : memref<131x77xf32> to memref<?x?xf32, strided<[77, 1], offset: ?>>
      %thread_id_x = gpu.thread_id  x
      %thread_id_y = gpu.thread_id  y
      %5 = affine.min #map3()[%3, %thread_id_y]
      %6 = affine.max #map4()[%5]
      %7 = affine.min #map3()[%4, %thread_id_x]
      %8 = affine.max #map4()[%7]
      %9 = affine.apply #map5()[%3, %thread_id_y]
      %10 = affine.apply #map5()[%4, %thread_id_x]
      %subview_2 = memref.subview %subview[%9, 0] [%6, 53] [1, 1] : memref<?x53xf32, strided<[53, 1], offset: ?>> to memref<?x53xf32, strided<[53, 1], offset: ?>>
      %subview_3 = memref.subview %subview_0[0, %10] [53, %8] [1, 1] : memref<53x?xf32, strided<[77, 1], offset: ?>> to memref<53x?xf32, strided<[77, 1], offset: ?>>
      %subview_4 = memref.subview %subview_1[%9, %10] [%6, %8] [1, 1] : memref<?x?xf32, strided<[77, 1], offset: ?>> to memref<?x?xf32, strided<[77, 1], offset: ?>>
      scf.for %arg15 = %c0 to %c53 step %c4 {
        %11 = affine.min #map6(%arg15)
        %subview_5 = memref.subview %subview_2[0, %arg15] [%6, %11] [1, 1] : memref<?x53xf32, strided<[53, 1], offset: ?>> to memref<?x?xf32, strided<[53, 1], offset: ?>>
        %subview_6 = memref.subview %subview_3[%arg15, 0] [%11, %8] [1, 1] : memref<53x?xf32, strided<[77, 1], offset: ?>> to memref<?x?xf32, strided<[77, 1], offset: ?>>
        %12 = vector.create_mask %6, %11 : vector<4x4xi1>
        %13 = vector.transfer_read %subview_5[%c0, %c0], %0, %12 {in_bounds = [true, true, true], permutation_map = #map7} : memref<?x?xf32, strided<[53, 1], offset: ?>>, vector<4x4x4xf32>
        %14 = vector.create_mask %11, %8 : vector<4x4xi1>
        %15 = vector.transfer_read %subview_6[%c0, %c0], %0, %14 {in_bounds = [true, true, true], permutation_map = #map8} : memref<?x?xf32, strided<[77, 1], offset: ?>>, vector<4x4x4xf32>
        %16 = vector.create_mask %6, %8 : vector<4x4xi1>
        %17 = vector.transfer_read %subview_4[%c0, %c0], %0, %16 {in_bounds = [true, true]} : memref<?x?xf32, strided<[77, 1], offset: ?>>, vector<4x4xf32>
        %18 = vector.create_mask %6, %8, %11 : vector<4x4x4xi1>
        %19 = vector.mask %18 { vector.contract {indexing_maps = [#map9, #map9, #map10], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %13, %15, %17 : vector<4x4x4xf32>, vector<4x4x4xf32> into vector<4x4xf32> } : vector<4x4x4xi1> -> vector<4x4xf32>
        vector.transfer_write %19, %subview_4[%c0, %c0], %16 {in_bounds = [true, true]} : vector<4x4xf32>, memref<?x?xf32, strided<[77, 1], offset: ?>>
      }
      gpu.barrier
      gpu.terminator
    }
    return %arg2 : memref<131x77xf32>
  }
  func.func private @on_tensors(%a: tensor<131x53xf32>, %b: tensor<53x77xf32>, %c: tensor<131x77xf32>) -> tensor<131x77xf32> {
    %r = linalg.matmul ins(%a, %b : tensor<131x53xf32>, tensor<53x77xf32>) outs(%c : tensor<131x77xf32>) -> tensor<131x77xf32>
    return %r : tensor<131x77xf32>
  }
  func.func private @reference(%m0: memref<131x53xf32>, %m1: memref<53x77xf32>, %m2: memref<131x77xf32>) -> memref<131x77xf32> {
    %t0 = bufferization.to_tensor %m0 restrict : memref<131x53xf32> to tensor<131x53xf32>
    %t1 = bufferization.to_tensor %m1 restrict : memref<53x77xf32> to tensor<53x77xf32>
    %t2 = bufferization.to_tensor %m2 restrict : memref<131x77xf32> to tensor<131x77xf32>
    %r = func.call @on_tensors(%t0, %t1, %t2) : (tensor<131x53xf32>, tensor<53x77xf32>, tensor<131x77xf32>) -> tensor<131x77xf32>
    bufferization.materialize_in_destination %r in writable %m2 : (tensor<131x77xf32>, memref<131x77xf32>) -> ()
    return %m2 : memref<131x77xf32>
  }
}
