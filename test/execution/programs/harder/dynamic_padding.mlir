// Padding by dynamic amounts with a value that depends on the position, around a source that may
// be empty.
// CASE some
// INPUT: 3x4xf32 uniform -1 1
// INPUT: index values 2
// INPUT: index values 1
// CASE none
// INPUT: 3x4xf32 uniform -1 1
// INPUT: index values 0
// INPUT: index values 0
// CASE empty
// INPUT: 0x4xf32 uniform -1 1
// INPUT: index values 1
// INPUT: index values 2
func.func @main(%x: tensor<?x?xf32>, %low: index, %high: index) -> tensor<?x?xf32> {
  %r = tensor.pad %x low[%low, 1] high[%high, %low] {
  ^bb0(%i: index, %j: index):
    %d = arith.subi %i, %j : index
    %n = arith.index_cast %d : index to i32
    %v = arith.sitofp %n : i32 to f32
    tensor.yield %v : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
