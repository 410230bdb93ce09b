// Tiled programs in which it is easy to take iterations for independent, or values for unused.

// A global that is named inside a loop carries a sum through it.
memref.global "private" @acc : memref<4xf32> = dense<0.0>
func.func @carried_in_global(%x: memref<16xf32>, %y: memref<16xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %p = arith.constant 0.0 : f32
  scf.for %i = %c0 to %c16 step %c4 {
    %g = memref.get_global @acc : memref<4xf32>
    %a = vector.transfer_read %g[%c0], %p : memref<4xf32>, vector<4xf32>
    %v = vector.transfer_read %x[%i], %p : memref<16xf32>, vector<4xf32>
    %s = arith.addf %a, %v : vector<4xf32>
    vector.transfer_write %s, %g[%c0] : vector<4xf32>, memref<4xf32>
    vector.transfer_write %s, %y[%i] : vector<4xf32>, memref<16xf32>
  }
  return
}

// A cast of a tile reaches the tile before it.
func.func @neighbor_by_cast(%y: memref<20xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c20 = arith.constant 20 : index
  %p = arith.constant 0.0 : f32
  scf.for %i = %c4 to %c20 step %c4 {
    %t = memref.subview %y[%i] [4] [1] : memref<20xf32> to memref<4xf32, strided<[1], offset: ?>>
    %b, %o, %sz, %st = memref.extract_strided_metadata %t : memref<4xf32, strided<[1], offset: ?>> -> memref<f32>, index, index, index
    %j = arith.subi %o, %c4 : index
    %prev = memref.reinterpret_cast %t to offset: [%j], sizes: [4], strides: [1] : memref<4xf32, strided<[1], offset: ?>> to memref<4xf32, strided<[1], offset: ?>>
    %a = vector.transfer_read %prev[%c0], %p : memref<4xf32, strided<[1], offset: ?>>, vector<4xf32>
    %v = vector.transfer_read %t[%c0], %p : memref<4xf32, strided<[1], offset: ?>>, vector<4xf32>
    %s = arith.addf %a, %v : vector<4xf32>
    vector.transfer_write %s, %t[%c0] : vector<4xf32>, memref<4xf32, strided<[1], offset: ?>>
  }
  return
}

// A generic keeps the elements of its output that it does not write.
func.func @diagonal(%x: tensor<2x2xf32>, %base: tensor<2x2xf32>) -> tensor<4x2xf32> {
  %e = tensor.empty() : tensor<4x2xf32>
  %r = scf.forall (%i) in (2) shared_outs(%o = %e) -> tensor<4x2xf32> {
    %row = tensor.extract_slice %x[%i, 0] [1, 2] [1, 1] : tensor<2x2xf32> to tensor<2xf32>
    %d = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>, affine_map<(d) -> (d, d)>], iterator_types = ["parallel"]} ins(%row : tensor<2xf32>) outs(%base : tensor<2x2xf32>) {
    ^bb0(%a: f32, %b: f32): linalg.yield %a : f32 } -> tensor<2x2xf32>
    %j = affine.apply affine_map<(d) -> (d*2)>(%i)
    scf.forall.in_parallel { tensor.parallel_insert_slice %d into %o[%j, 0] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<4x2xf32> }
  }
  return %r : tensor<4x2xf32>
}

// So does a reduction without iterations.
func.func @last_of_row(%x: tensor<2x?xf32>, %z: tensor<2xf32>, %d: tensor<1xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c1 : tensor<2x?xf32>
  %r = scf.forall (%i) in (2) shared_outs(%o = %z) -> tensor<2xf32> {
    %s = tensor.extract_slice %x[%i, 0] [1, %n] [1, 1] : tensor<2x?xf32> to tensor<1x?xf32>
    %t = linalg.generic {indexing_maps = [affine_map<(a, b) -> (a, b)>, affine_map<(a, b) -> (a)>], iterator_types = ["parallel", "reduction"]} ins(%s : tensor<1x?xf32>) outs(%d : tensor<1xf32>) {
    ^bb0(%a: f32, %b: f32): linalg.yield %a : f32 } -> tensor<1xf32>
    scf.forall.in_parallel { tensor.parallel_insert_slice %t into %o[%i] [1] [1] : tensor<1xf32> into tensor<2xf32> }
  }
  return %r : tensor<2xf32>
}

// The input of an op overlaps its output.
func.func @shift(%x: memref<2x300xf32>) {
  scf.forall (%i) in (2) {
    %a = memref.subview %x[%i, 0] [1, 299] [1, 1] : memref<2x300xf32> to memref<299xf32, strided<[1], offset: ?>>
    %b = memref.subview %x[%i, 1] [1, 299] [1, 1] : memref<2x300xf32> to memref<299xf32, strided<[1], offset: ?>>
    linalg.copy ins(%b : memref<299xf32, strided<[1], offset: ?>>) outs(%a : memref<299xf32, strided<[1], offset: ?>>)
  }
  return
}

// The lanes that a mask turns off keep what the tensor held.
func.func @masked_update(%x: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %p = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c8 step %c4 iter_args(%t = %x) -> tensor<8xf32> {
    %s = tensor.extract_slice %t[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %f = linalg.add ins(%s, %s : tensor<4xf32>, tensor<4xf32>) outs(%s : tensor<4xf32>) -> tensor<4xf32>
    %v = vector.transfer_read %f[%c0], %p {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
    %m = vector.create_mask %n : vector<4xi1>
    %w = vector.transfer_write %v, %t[%i], %m {in_bounds = [true]} : vector<4xf32>, tensor<8xf32>
    scf.yield %w : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

// A store goes to the memref that a branch has chosen.
func.func @chosen_memref(%x: tensor<4xf32>, %m: memref<4xf32>) -> tensor<4xf32> {
  %c2 = arith.constant 2 : index
  %r = scf.forall (%i) in (4) shared_outs(%o = %x) -> tensor<4xf32> {
    %c = arith.cmpi ult, %i, %c2 : index
    %d = scf.if %c -> memref<4xf32> { scf.yield %m : memref<4xf32> } else {
        %a = memref.alloc() : memref<4xf32>
        scf.yield %a : memref<4xf32> }
    %v = tensor.extract %x[%i] : tensor<4xf32>
    memref.store %v, %d[%i] : memref<4xf32>
    %w = arith.addf %v, %v : f32
    %t = tensor.from_elements %w : tensor<1xf32>
    scf.forall.in_parallel { tensor.parallel_insert_slice %t into %o[%i] [1] [1] : tensor<1xf32> into tensor<4xf32> }
  }
  return %r : tensor<4xf32>
}

// The strategy keeps this loop on the host. Each iteration still sees the initial values.
func.func @initial_values(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %r = scf.forall (%i) in (4) shared_outs(%o = %x) -> tensor<4xf32> {
    %s = tensor.extract_slice %o[%i] [1] [1] : tensor<4xf32> to tensor<1xf32>
    %f = tensor.extract_slice %o[0] [1] [1] : tensor<4xf32> to tensor<1xf32>
    %t = linalg.add {tospirv.strategy = #tospirv.strategy<tile = [64] axes = [<loops = [0], invocations = 64>]>} ins(%s, %f : tensor<1xf32>, tensor<1xf32>) outs(%s : tensor<1xf32>) -> tensor<1xf32>
    scf.forall.in_parallel { tensor.parallel_insert_slice %t into %o[%i] [1] [1] : tensor<1xf32> into tensor<4xf32> }
  }
  return %r : tensor<4xf32>
}

// A loop in a tile carries a scalar, and then a tensor.
func.func @carried_tensor(%x: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0.0 : f32
  %r = scf.forall (%i) = (0) to (8) step (4) shared_outs(%o = %x) -> tensor<8xf32> {
    %s = tensor.extract_slice %x[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %e0 = tensor.empty() : tensor<4xf32>
    %s2 = linalg.add ins(%s, %s : tensor<4xf32>, tensor<4xf32>) outs(%e0 : tensor<4xf32>) -> tensor<4xf32>
    %l:2 = scf.for %k = %c0 to %n step %c1 iter_args(%a = %z, %t = %s2) -> (f32, tensor<4xf32>) {
      %e = tensor.empty() : tensor<4xf32>
      %u = linalg.generic {indexing_maps = [affine_map<(d) -> (3-d)>, affine_map<(d) -> (d)>], iterator_types = ["parallel"]} ins(%t : tensor<4xf32>) outs(%e : tensor<4xf32>) {
      ^bb0(%p: f32, %q: f32):
        %y = arith.addf %p, %a : f32
        linalg.yield %y : f32 } -> tensor<4xf32>
      %f = tensor.extract %u[%c0] : tensor<4xf32>
      scf.yield %f, %u : f32, tensor<4xf32>
    }
    scf.forall.in_parallel { tensor.parallel_insert_slice %l#1 into %o[%i] [4] [1] : tensor<4xf32> into tensor<8xf32> }
  }
  return %r : tensor<8xf32>
}

// The same with a memref.
func.func @carried_memref(%x: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  scf.forall (%i) in (4) {
    %a = memref.alloc() : memref<4xf32>
    %b = memref.alloc() : memref<4xf32>
    %v = memref.load %x[%i] : memref<4xf32>
    %c = arith.cmpi ult, %i, %c2 : index
    %l:2 = scf.for %k = %c0 to %i step %c2 iter_args(%s = %v, %t = %a) -> (f32, memref<4xf32>) {
        memref.store %s, %t[%c0] : memref<4xf32>
        %w = arith.addf %s, %s : f32
        scf.yield %w, %b : f32, memref<4xf32>
    }
    memref.store %l#0, %x[%i] : memref<4xf32>
  }
  return
}

// An index of over 32 bits passes between two generics.
func.func @wide_index(%x: tensor<4xi32>) -> tensor<4xi32> {
  %k = arith.constant 1000003 : index
  %r = scf.forall (%i) = (0) to (4) step (2) shared_outs(%o = %x) -> tensor<4xi32> {
    %s = tensor.extract_slice %o[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>
    %e = tensor.empty() : tensor<2xindex>
    %a = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>, affine_map<(d) -> (d)>], iterator_types = ["parallel"]} ins(%s : tensor<2xi32>) outs(%e : tensor<2xindex>) {
    ^bb0(%p: i32, %q: index):
      %w = arith.index_cast %p : i32 to index
      %m = arith.muli %w, %w : index
      linalg.yield %m : index } -> tensor<2xindex>
    %c = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>, affine_map<(d) -> (d)>], iterator_types = ["parallel"]} ins(%a : tensor<2xindex>) outs(%s : tensor<2xi32>) {
    ^bb0(%p: index, %q: i32):
      %m = arith.remui %p, %k : index
      %w = arith.index_cast %m : index to i32
      linalg.yield %w : i32 } -> tensor<2xi32>
    scf.forall.in_parallel { tensor.parallel_insert_slice %c into %o[%i] [2] [1] : tensor<2xi32> into tensor<4xi32> }
  }
  return %r : tensor<4xi32>
}

// Each tile has more iterations than some drivers run.
func.func @long_loop(%y: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %n = arith.constant 100000 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %p = arith.constant 0.0 : f32
  %one = arith.constant dense<1.0> : vector<4xf32>
  scf.for %i = %c0 to %c8 step %c4 {
    scf.for %k = %c0 to %n step %c1 {
    %v = vector.transfer_read %y[%i], %p {in_bounds = [true]} : memref<8xf32>, vector<4xf32>
    %s = arith.addf %one, %v : vector<4xf32>
    vector.transfer_write %s, %y[%i] {in_bounds = [true]} : vector<4xf32>, memref<8xf32>
    }
  }
  return
}
