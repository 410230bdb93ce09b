// Tiled and vectorized code on tensors that must not simply be done in place.

!line = tensor<64xf32>
!tile = tensor<8xf32>

// The initial value of the output is also an input, and is needed afterwards.
func.func @input_stays(%x: !line) -> (!line, !line) {
  %r = scf.forall (%i) = (0) to (64) step (8) shared_outs(%out = %x) -> !line {
    %tile = tensor.generate {
    ^bb0(%j: index):
      %at = affine.apply affine_map<(i, j) -> (63 - i - j)>(%i, %j)
      %v = tensor.extract %x[%at] : !line
      %negated = arith.negf %v : f32
      tensor.yield %negated : f32
    } : !tile
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [8] [1] : !tile into !line
    }
  }
  return %r, %x : !line, !line
}

// An iteration computes eight elements on a slice of the output, and inserts four.
func.func @part_of_a_tile(%x: !line) -> !line {
  %r = scf.forall (%i) = (0) to (64) step (8) shared_outs(%out = %x) -> !line {
    %old = tensor.extract_slice %out[%i] [8] [1] : !line to !tile
    %new = linalg.negf ins(%old : !tile) outs(%old : !tile) -> !tile
    %half = tensor.extract_slice %new[0] [4] [1] : !tile to tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %half into %out[%i] [4] [1] : tensor<4xf32> into !line
    }
  }
  return %r : !line
}

// Each output gets a tile of the other.
func.func @exchange(%x: !line, %y: !line) -> (!line, !line) {
  %r:2 = scf.forall (%i) = (0) to (64) step (8) shared_outs(%a = %x, %b = %y) -> (!line, !line) {
    %from_a = tensor.extract_slice %a[%i] [8] [1] : !line to !tile
    %from_b = tensor.extract_slice %b[%i] [8] [1] : !line to !tile
    %negated = linalg.negf ins(%from_b : !tile) outs(%from_b : !tile) -> !tile
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %negated into %a[%i] [8] [1] : !tile into !line
      tensor.parallel_insert_slice %from_a into %b[%i] [8] [1] : !tile into !line
    }
  }
  return %r#0, %r#1 : !line, !line
}

// A write at the origin, of a vector as long as the tensor, that keeps some elements.
func.func @write_some(%x: !line, %n: index) -> (!line, !line) {
  %c0 = arith.constant 0 : index
  %sevens = arith.constant dense<7.0> : vector<32xf32>
  %r = scf.forall (%i) = (0) to (64) step (32) shared_outs(%out = %x) -> !line {
    %count = arith.subi %n, %i : index
    %mask = vector.create_mask %count : vector<32xi1>
    %old = tensor.extract_slice %x[%i] [32] [1] : !line to tensor<32xf32>
    %new = vector.mask %mask {
      vector.transfer_write %sevens, %old[%c0] : vector<32xf32>, tensor<32xf32>
    } : vector<32xi1> -> tensor<32xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i] [32] [1] : tensor<32xf32> into !line
    }
  }
  return %r, %x : !line, !line
}

func.func @write_a_row(%x: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %sevens = arith.constant dense<7.0> : vector<8xf32>
  %r = vector.transfer_write %sevens, %x[%c0, %c0] : vector<8xf32>, tensor<8x8xf32>
  return %r, %x : tensor<8x8xf32>, tensor<8x8xf32>
}

// A read that is permuted and padded, with no loop around it.
func.func @transpose(%x: tensor<?x?xf32>) -> tensor<4x8xf32> {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9.0 : f32
  %v = vector.transfer_read %x[%c0, %c0], %nine {permutation_map = affine_map<(i, j) -> (j, i)>}
      : tensor<?x?xf32>, vector<4x8xf32>
  %empty = tensor.empty() : tensor<4x8xf32>
  %r = vector.transfer_write %v, %empty[%c0, %c0] : vector<4x8xf32>, tensor<4x8xf32>
  return %r : tensor<4x8xf32>
}

// The loop carries a vector as well as the tensor.
func.func @running_sum(%x: !line) -> !line {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %pad = arith.constant 0.0 : f32
  %first = vector.transfer_read %x[%c0], %pad : !line, vector<8xf32>
  %r:2 = scf.for %i = %c8 to %c64 step %c8 iter_args(%t = %x, %sum = %first) -> (!line, vector<8xf32>) {
    %v = vector.transfer_read %t[%i], %pad : !line, vector<8xf32>
    %next = arith.addf %sum, %v : vector<8xf32>
    %written = vector.transfer_write %next, %t[%i] : vector<8xf32>, !line
    scf.yield %written, %next : !line, vector<8xf32>
  }
  return %r#0 : !line
}

// Each iteration reads what the one before has written, so they must run in order.
func.func @overlapping(%x: !line) -> !line {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c60 = arith.constant 60 : index
  %pad = arith.constant 0.0 : f32
  %steps = arith.constant dense<[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]> : vector<8xf32>
  %r = scf.for %i = %c0 to %c60 step %c4 iter_args(%t = %x) -> !line {
    %v = vector.transfer_read %t[%i], %pad {in_bounds = [true], permutation_map = affine_map<(i) -> (0)>}
        : !line, vector<8xf32>
    %next = arith.addf %v, %steps : vector<8xf32>
    %written = vector.transfer_write %next, %t[%i] : vector<8xf32>, !line
    scf.yield %written : !line
  }
  return %r : !line
}

// The decomposition of a pack has a reshape of the compiler's own.
func.func @pack(%x: tensor<8x8xf32>) -> tensor<4x2x2x4xf32> {
  %empty = tensor.empty() : tensor<4x2x2x4xf32>
  %r = scf.forall (%i) in (4) shared_outs(%out = %empty) -> tensor<4x2x2x4xf32> {
    %row = affine.apply affine_map<(i) -> (2 * i)>(%i)
    %rows = tensor.extract_slice %x[%row, 0] [2, 8] [1, 1] : tensor<8x8xf32> to tensor<2x8xf32>
    %old = tensor.extract_slice %out[%i, 0, 0, 0] [1, 2, 2, 4] [1, 1, 1, 1]
        : tensor<4x2x2x4xf32> to tensor<1x2x2x4xf32>
    %new = linalg.pack %rows inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %old
        : tensor<2x8xf32> -> tensor<1x2x2x4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i, 0, 0, 0] [1, 2, 2, 4] [1, 1, 1, 1]
          : tensor<1x2x2x4xf32> into tensor<4x2x2x4xf32>
    }
  }
  return %r : tensor<4x2x2x4xf32>
}

func.func @past_the_end(%x: tensor<?xf32>) -> tensor<?xf32> {
  %ones = arith.constant dense<1.0> : !tile
  %r = scf.forall (%i) = (0) to (32) step (8) shared_outs(%out = %x) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %ones into %out[%i] [8] [1] : !tile into tensor<?xf32>
    }
  }
  return %r : tensor<?xf32>
}

// The last tile reads past the end of an input of under 32 elements.
func.func @read_past_the_end(%x: tensor<?xf32>, %init: tensor<32xf32>) -> tensor<32xf32> {
  %r = scf.forall (%i) = (0) to (32) step (8) shared_outs(%out = %init) -> tensor<32xf32> {
    %in = tensor.extract_slice %x[%i] [8] [1] : tensor<?xf32> to tensor<8xf32>
    %tile = arith.negf %in : tensor<8xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [8] [1] : tensor<8xf32> into tensor<32xf32>
    }
  }
  return %r : tensor<32xf32>
}

// Seven results in five tiles of two, as stock tiling makes them. The last tile is empty, but its
// slice of the input is not, and reaches past the end.
func.func @empty_tile(%x: tensor<11xf32>, %w: tensor<5xf32>, %init: tensor<7xf32>) -> tensor<7xf32> {
  %r = scf.forall (%i) = (0) to (10) step (2) shared_outs(%out = %init) -> tensor<7xf32> {
    %left = affine.min affine_map<(i) -> (7 - i, 2)>(%i)
    %size = affine.max affine_map<(n) -> (0, n)>(%left)
    %span = affine.apply affine_map<(n) -> (n + 4)>(%size)
    %in = tensor.extract_slice %x[%i] [%span] [1] : tensor<11xf32> to tensor<?xf32>
    %own = tensor.extract_slice %out[%i] [%size] [1] : tensor<7xf32> to tensor<?xf32>
    %tile = linalg.conv_1d ins(%in, %w : tensor<?xf32>, tensor<5xf32>) outs(%own : tensor<?xf32>) -> tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [%size] [1] : tensor<?xf32> into tensor<7xf32>
    }
  }
  return %r : tensor<7xf32>
}
