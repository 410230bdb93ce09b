// Ops with two outputs exchange and combine the memrefs that they read.
// INPUT: 70xi16 ints -100 100
// INPUT: 70xi16 ints -100 100
func.func @main(%a: memref<70xi16>, %b: memref<70xi16>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a, %b : memref<70xi16>, memref<70xi16>) outs(%a, %b : memref<70xi16>, memref<70xi16>) {
  ^bb0(%x: i16, %y: i16, %p: i16, %q: i16):
    linalg.yield %y, %x : i16, i16
  }
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      outs(%a, %b : memref<70xi16>, memref<70xi16>) {
  ^bb0(%x: i16, %y: i16):
    %s = arith.addi %x, %y : i16
    linalg.yield %s, %x : i16, i16
  }
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      outs(%a, %b : memref<70xi16>, memref<70xi16>) {
  ^bb0(%x: i16, %y: i16):
    linalg.yield %y, %x : i16, i16
  }
  return
}
