// One sum has more inputs than lavapipe has bindings, and so has a concatenation.
//
// With every binding in use, the validation layer adds one more, and Debian's lavapipe crashes.
// RUN: env -u VK_INSTANCE_LAYERS %check_program --no-validation %s

// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
// INPUT: 5xi16 ints -100 100
!t = tensor<5xi16>
func.func @main(%x0: tensor<5xi16>, %x1: tensor<5xi16>, %x2: tensor<5xi16>, %x3: tensor<5xi16>,
                %x4: tensor<5xi16>, %x5: tensor<5xi16>, %x6: tensor<5xi16>, %x7: tensor<5xi16>,
                %x8: tensor<5xi16>, %x9: tensor<5xi16>, %x10: tensor<5xi16>, %x11: tensor<5xi16>,
                %x12: tensor<5xi16>, %x13: tensor<5xi16>, %x14: tensor<5xi16>, %x15: tensor<5xi16>,
                %x16: tensor<5xi16>, %x17: tensor<5xi16>, %x18: tensor<5xi16>, %x19: tensor<5xi16>,
                %x20: tensor<5xi16>, %x21: tensor<5xi16>, %x22: tensor<5xi16>, %x23: tensor<5xi16>,
                %x24: tensor<5xi16>, %x25: tensor<5xi16>, %x26: tensor<5xi16>, %x27: tensor<5xi16>,
                %x28: tensor<5xi16>, %x29: tensor<5xi16>, %x30: tensor<5xi16>, %x31: tensor<5xi16>,
                %x32: tensor<5xi16>, %x33: tensor<5xi16>, %x34: tensor<5xi16>,
                %x35: tensor<5xi16>)
    -> (tensor<5xi16>, tensor<180xi16>) {
  %s1 = arith.addi %x0, %x1 : tensor<5xi16>
  %s2 = arith.subi %s1, %x2 : tensor<5xi16>
  %s3 = arith.xori %s2, %x3 : tensor<5xi16>
  %s4 = arith.subi %s3, %x4 : tensor<5xi16>
  %s5 = arith.subi %s4, %x5 : tensor<5xi16>
  %s6 = arith.xori %s5, %x6 : tensor<5xi16>
  %s7 = arith.subi %s6, %x7 : tensor<5xi16>
  %s8 = arith.subi %s7, %x8 : tensor<5xi16>
  %s9 = arith.xori %s8, %x9 : tensor<5xi16>
  %s10 = arith.subi %s9, %x10 : tensor<5xi16>
  %s11 = arith.subi %s10, %x11 : tensor<5xi16>
  %s12 = arith.xori %s11, %x12 : tensor<5xi16>
  %s13 = arith.subi %s12, %x13 : tensor<5xi16>
  %s14 = arith.subi %s13, %x14 : tensor<5xi16>
  %s15 = arith.xori %s14, %x15 : tensor<5xi16>
  %s16 = arith.subi %s15, %x16 : tensor<5xi16>
  %s17 = arith.subi %s16, %x17 : tensor<5xi16>
  %s18 = arith.xori %s17, %x18 : tensor<5xi16>
  %s19 = arith.subi %s18, %x19 : tensor<5xi16>
  %s20 = arith.subi %s19, %x20 : tensor<5xi16>
  %s21 = arith.xori %s20, %x21 : tensor<5xi16>
  %s22 = arith.subi %s21, %x22 : tensor<5xi16>
  %s23 = arith.subi %s22, %x23 : tensor<5xi16>
  %s24 = arith.xori %s23, %x24 : tensor<5xi16>
  %s25 = arith.subi %s24, %x25 : tensor<5xi16>
  %s26 = arith.subi %s25, %x26 : tensor<5xi16>
  %s27 = arith.xori %s26, %x27 : tensor<5xi16>
  %s28 = arith.subi %s27, %x28 : tensor<5xi16>
  %s29 = arith.subi %s28, %x29 : tensor<5xi16>
  %s30 = arith.xori %s29, %x30 : tensor<5xi16>
  %s31 = arith.subi %s30, %x31 : tensor<5xi16>
  %s32 = arith.subi %s31, %x32 : tensor<5xi16>
  %s33 = arith.xori %s32, %x33 : tensor<5xi16>
  %s34 = arith.subi %s33, %x34 : tensor<5xi16>
  %s35 = arith.subi %s34, %x35 : tensor<5xi16>
  %all = tensor.concat dim(0) %x0, %x1, %x2, %x3, %x4, %x5, %x6, %x7, %x8, %x9, %x10, %x11, %x12, %x13, %x14, %x15, %x16, %x17, %x18, %x19, %x20, %x21, %x22, %x23, %x24, %x25, %x26, %x27, %x28, %x29, %x30, %x31, %x32, %x33, %x34, %x35 : (!t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t) -> tensor<180xi16>
  return %s35, %all : tensor<5xi16>, tensor<180xi16>
}
