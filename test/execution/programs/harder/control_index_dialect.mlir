// The host computes sizes and bounds with the index dialect, beyond 32 bits.
// CASE small
// INPUT: 10xf32 uniform -1 1
// INPUT: i32 values 3
// CASE negative
// INPUT: 23xf32 uniform -1 1
// INPUT: i32 values -7
func.func @main(%x: tensor<?xf32>, %k: i32) -> (tensor<?xf32>, i64) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %forty = index.constant 40
  %signed = index.casts %k : i32 to index
  %huge = index.shl %n, %forty
  %shifted = index.add %huge, %signed
  %down = index.shrs %shifted, %forty
  %floor = index.floordivs %signed, %c2
  %ceil = index.ceildivs %signed, %c2
  %gap = index.sub %ceil, %floor
  %third = index.ceildivu %down, %c3
  %size = index.maxs %third, %gap
  %part = tensor.extract_slice %x[%gap] [%size] [2] : tensor<?xf32> to tensor<?xf32>
  %below = index.cmp slt(%signed, %c0)
  %r = scf.if %below -> tensor<?xf32> {
    %t = arith.negf %part : tensor<?xf32>
    scf.yield %t : tensor<?xf32>
  } else {
    scf.yield %part : tensor<?xf32>
  }
  %wide = index.castu %shifted : index to i64
  return %r, %wide : tensor<?xf32>, i64
}
