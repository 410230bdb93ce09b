// RUN: tospirv-opt %s --split-input-file --verify-diagnostics --tospirv-verify-normal-form

func.func @in_normal_form(%c: i1, %m: memref<4xf32>) -> tensor<2xf32> {
  %constant = arith.constant dense<1.0> : tensor<4xf32>
  %contents = tospirv.as_tensor %m : memref<4xf32>
  %chosen = arith.select %c, %constant, %contents : tensor<4xf32>
  %r = tensor.extract_slice %chosen[0] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

func.func @call() {
  // expected-error @below {{is not in normal form: calls must be inlined}}
  call @call() : () -> ()
  return
}

// -----

func.func @named_op(%m: memref<4xf32>) {
  // expected-error @below {{is not in normal form: it must be a linalg.generic}}
  linalg.exp ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @shared_output(%x: memref<4xf32>, %y: memref<f32>) {
  // expected-error @below {{the iterations of loop 0 share an output, so it must be a reduction}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                  iterator_types = ["parallel"]}
      ins(%x : memref<4xf32>) outs(%y : memref<f32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

// -----

func.func @index_in_state(%x: index, %y: index) -> index {
  // expected-error @below {{cannot have an index in its state; use i32 or i64}}
  %r = tospirv.combine (%x), (%y) : index identity [0 : index] {
  ^bb0(%a: index, %b: index):
    %sum = arith.addi %a, %b : index
    tospirv.yield %sum : index
  }
  return %r : index
}

// -----

func.func @shared_memory(%m: memref<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{is not in normal form: a tensor must not share memory that may change}}
  %r = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

func.func @no_hook(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{'tosa.abs' can neither run on the host nor be made into a kernel}}
  %r = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
