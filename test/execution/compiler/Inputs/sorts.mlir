// Programs for test_sorts.py.

// Ascending by one key and then descending by another, of which only a payload
// is wanted.
func.func @two_keys(%major: tensor<300xi8>, %minor: tensor<300xf64>,
                    %payload: tensor<300xcomplex<f32>>) -> tensor<300xcomplex<f32>> {
  %sorted:3 = tospirv.sort %major, %payload, %minor dimension = 0
      : tensor<300xi8>, tensor<300xcomplex<f32>>, tensor<300xf64> {
  ^bb0(%a: i8, %a_payload: complex<f32>, %a_minor: f64,
       %b: i8, %b_payload: complex<f32>, %b_minor: f64):
    %same = arith.cmpi eq, %a, %b : i8
    %by_major = arith.cmpi slt, %a, %b : i8
    %by_minor = arith.cmpf ogt, %a_minor, %b_minor : f64
    %r = arith.select %same, %by_minor, %by_major : i1
    tospirv.yield %r : i1
  }
  return %sorted#1 : tensor<300xcomplex<f32>>
}

// A memref is sorted into itself, with a producer, in a loop of the host.
func.func @in_a_loop(%x: tensor<3x40xf32>, %n: index) -> tensor<3x40xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant dense<2.0> : tensor<3x40xf32>
  %rows = memref.alloc() : memref<3x40xf32>
  bufferization.materialize_in_destination %x in writable %rows
      : (tensor<3x40xf32>, memref<3x40xf32>) -> ()
  scf.for %i = %c0 to %n step %c1 {
    %old = bufferization.to_tensor %rows : memref<3x40xf32> to tensor<3x40xf32>
    %less = arith.subf %old, %two : tensor<3x40xf32>
    %keys = math.absf %less : tensor<3x40xf32>
    %new = tospirv.sort %keys dimension = 1 : tensor<3x40xf32> {
    ^bb0(%a: f32, %b: f32):
      %r = arith.cmpf olt, %a, %b : f32
      tospirv.yield %r : i1
    }
    bufferization.materialize_in_destination %new in writable %rows
        : (tensor<3x40xf32>, memref<3x40xf32>) -> ()
  }
  %result = bufferization.to_tensor %rows : memref<3x40xf32> to tensor<3x40xf32>
  return %result : tensor<3x40xf32>
}

// The comparator reads a tensor from outside, at indices that may be faulty.
func.func @by_table(%ids: tensor<60xindex>, %table: tensor<7xf32>) -> tensor<60xindex> {
  %sorted = tospirv.sort %ids dimension = 0 : tensor<60xindex> {
  ^bb0(%a: index, %b: index):
    %x = tensor.extract %table[%a] : tensor<7xf32>
    %y = tensor.extract %table[%b] : tensor<7xf32>
    %r = arith.cmpf olt, %x, %y : f32
    tospirv.yield %r : i1
  }
  return %sorted : tensor<60xindex>
}

// Nothing but the call shows whether these sizes agree.
func.func @unchecked(%x: tensor<4xf32>, %y: tensor<?xf32>, %k: index) -> tensor<2xf32> {
  %first:2 = tospirv.top_k %k of %x, %y dimension = 0
      : tensor<4xf32>, tensor<?xf32> -> tensor<2xf32>, tensor<2xf32> {
  ^bb0(%a: f32, %a_y: f32, %b: f32, %b_y: f32):
    %r = arith.cmpf olt, %a, %b : f32
    tospirv.yield %r : i1
  }
  return %first#1 : tensor<2xf32>
}

// The keys are never stored, so there can be more of them than a sort takes.
func.func @too_many(%rows: index) -> tensor<?x1xi1> {
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %x = tensor.splat %true[%rows] : tensor<?x1xi1>
  %first = tospirv.top_k %c1 of %x dimension = 1 : tensor<?x1xi1> -> tensor<?x1xi1> {
  ^bb0(%a: i1, %b: i1):
    tospirv.yield %a : i1
  }
  return %first : tensor<?x1xi1>
}
