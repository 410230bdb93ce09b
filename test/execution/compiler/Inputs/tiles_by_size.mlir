// Tiles whose loops or memory grow with a dynamic size.

func.func @row_sums(%x: tensor<2x?xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c1 : tensor<2x?xf32>
  %r = scf.forall (%i) in (2) shared_outs(%out = %init) -> tensor<2xf32> {
    %row = tensor.extract_slice %x[%i, 0] [1, %n] [1, 1] : tensor<2x?xf32> to tensor<1x?xf32>
    %own = tensor.extract_slice %out[%i] [1] [1] : tensor<2xf32> to tensor<1xf32>
    %sum = linalg.reduce { arith.addf } ins(%row : tensor<1x?xf32>) outs(%own : tensor<1xf32>) dimensions = [1]
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %out[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
    }
  }
  return %r : tensor<2xf32>
}

// The inner loop carries a vector, as the accumulator of a vectorized tile is carried.
func.func @count_up(%x: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 0.0 : f32
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %r = scf.forall (%i) = (0) to (8) step (4) shared_outs(%out = %x) -> tensor<8xf32> {
    %own = tensor.extract_slice %out[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %first = vector.transfer_read %own[%c0], %pad : tensor<4xf32>, vector<4xf32>
    %last = scf.for %k = %c0 to %n step %c1 iter_args(%v = %first) -> vector<4xf32> {
      %next = arith.addf %v, %ones : vector<4xf32>
      scf.yield %next : vector<4xf32>
    }
    %tile = vector.transfer_write %last, %own[%c0] : vector<4xf32>, tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}

func.func @large_temporary(%x: tensor<?xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = scf.forall (%i) in (2) shared_outs(%out = %init) -> tensor<2xf32> {
    %empty = tensor.empty(%n) : tensor<?xf32>
    %twice = linalg.add ins(%x, %x : tensor<?xf32>, tensor<?xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
    %tile = tensor.extract_slice %twice[%i] [1] [1] : tensor<?xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
    }
  }
  return %r : tensor<2xf32>
}
