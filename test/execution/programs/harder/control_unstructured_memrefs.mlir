// A switch of blocks that picks a memref, and a loop of blocks that updates it.
// CASE first
// INPUT: 6xf32 uniform -1 1
// INPUT: 6xf32 uniform -1 1
// INPUT: i32 values 0
// CASE second
// INPUT: 6xf32 uniform -1 1
// INPUT: 6xf32 uniform -1 1
// INPUT: i32 values 5
// CASE neither
// INPUT: 6xf32 uniform -1 1
// INPUT: 6xf32 uniform -1 1
// INPUT: i32 values 9
func.func @main(%a: memref<6xf32>, %b: memref<6xf32>, %key: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %one = arith.constant 1.0 : f32
  cf.switch %key : i32, [default: ^exit, 0: ^loop(%c0, %a : index, memref<6xf32>), 5: ^loop(%c2, %b : index, memref<6xf32>)]
^loop(%i: index, %m: memref<6xf32>):
  %v = memref.load %m[%i] : memref<6xf32>
  %w = arith.addf %v, %one : f32
  memref.store %w, %m[%i] : memref<6xf32>
  %j = arith.addi %i, %c1 : index
  %more = arith.cmpi ult, %j, %c6 : index
  cf.cond_br %more, ^loop(%j, %m : index, memref<6xf32>), ^exit
^exit:
  return
}
