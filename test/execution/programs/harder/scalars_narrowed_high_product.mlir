// The high half of a 64-bit product of 16-bit values, narrowed again. The CPU build of @main
// gets it wrong too, so the reference states the answer: the sign of the product.
//
// REFERENCE: signs
// INPUT: 64xi16 ints -32768 32767
// INPUT: 64xi16 ints -32768 32767
func.func @main(%a: tensor<64xi16>, %b: tensor<64xi16>) -> tensor<64xi16> {
  %r = linalg.map ins(%a, %b : tensor<64xi16>, tensor<64xi16>) outs(%a : tensor<64xi16>)
      (%x: i16, %y: i16, %out: i16) {
    %wide_x = arith.extsi %x : i16 to i64
    %wide_y = arith.extsi %y : i16 to i64
    %low, %high = arith.mulsi_extended %wide_x, %wide_y : i64
    %narrow = arith.trunci %high : i64 to i16
    linalg.yield %narrow : i16
  }
  return %r : tensor<64xi16>
}

func.func @signs(%a: tensor<64xi16>, %b: tensor<64xi16>) -> tensor<64xi16> {
  %zero = arith.constant dense<0> : tensor<64xi32>
  %x = arith.extsi %a : tensor<64xi16> to tensor<64xi32>
  %y = arith.extsi %b : tensor<64xi16> to tensor<64xi32>
  %product = arith.muli %x, %y : tensor<64xi32>
  %is_negative = arith.cmpi slt, %product, %zero : tensor<64xi32>
  %r = arith.extsi %is_negative : tensor<64xi1> to tensor<64xi16>
  return %r : tensor<64xi16>
}
