// The running sum of each row. See docs/scans.md.
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %sums = tospirv.scan %x dimension = 1 : tensor<?x?xf32> {
  ^bb0(%earlier: f32, %later: f32):
    %sum = arith.addf %earlier, %later : f32
    tospirv.yield %sum : f32
  }
  return %sums : tensor<?x?xf32>
}
