// A switch on a value from the device, with a tensor, a float and an integer as results.
// CASE first
// INPUT: 7xf32 uniform -1 1
// INPUT: 2xi32 values 0 1
// CASE second
// INPUT: 7xf32 uniform -1 1
// INPUT: 2xi32 values 3 4
// CASE default
// INPUT: 7xf32 uniform -1 1
// INPUT: 2xi32 values 2 2
func.func @main(%x: tensor<7xf32>, %keys: tensor<2xi32>) -> (tensor<7xf32>, f32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1.0 : f32
  %half = arith.constant 0.5 : f32
  %p = tensor.extract %keys[%c0] : tensor<2xi32>
  %q = tensor.extract %keys[%c1] : tensor<2xi32>
  %sum = arith.addi %p, %q : i32
  %key = arith.index_cast %sum : i32 to index
  %r:3 = scf.index_switch %key -> tensor<7xf32>, f32, i32
  case 1 {
    %t = math.exp %x : tensor<7xf32>
    scf.yield %t, %half, %q : tensor<7xf32>, f32, i32
  }
  case 7 {
    %v = tensor.extract %x[%c3] : tensor<7xf32>
    scf.yield %x, %v, %p : tensor<7xf32>, f32, i32
  }
  default {
    %t = arith.constant dense<3.0> : tensor<7xf32>
    scf.yield %t, %one, %sum : tensor<7xf32>, f32, i32
  }
  return %r#0, %r#1, %r#2 : tensor<7xf32>, f32, i32
}
