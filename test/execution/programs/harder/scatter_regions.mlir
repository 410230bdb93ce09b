// Scatters whose regions read a table and a float from outside, loop, have complex numbers or a
// tospirv.combine; one in a branch, one in a tile, and one of constants that is never reached.
//
// INPUT: 100xi64 ints 0 5
// INPUT: 6xf32 ints -9 9
// INPUT: 6xcomplex<f32> ints -9 9
// INPUT: f32 values 2
// INPUT: i1 values 0
// NUMPY: count = np.bincount(ids, minlength=6).astype(np.float32)
// EXPECT: x + count * np.arange(6, dtype=np.float32) * x * scale
// EXPECT: z + count * np.complex64(1j)
// EXPECT: x + count
// EXPECT: x
// EXPECT: np.concatenate([x[2::-1], x[:2:-1]])
// TOLERANCE: exact

!ids = tensor<100xi64>
!floats = tensor<6xf32>
!complex = tensor<6xcomplex<f32>>

func.func @main(%ids: !ids, %x: !floats, %z: !complex, %scale: f32, %never: i1)
    -> (!floats, !complex, !floats, !floats, !floats) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %looped = tospirv.scatter %ids into %x[%ids] dims = [0] : !ids into !floats[!ids] {
  ^bb0(%old: f32, %id: i64):
    %at = arith.index_cast %id : i64 to index
    %own = tensor.extract %x[%at] : !floats
    %term = arith.mulf %own, %scale : f32
    %new = scf.for %i = %c0 to %at step %c1 iter_args(%sum = %old) -> f32 {
      %next = arith.addf %sum, %term : f32
      scf.yield %next : f32
    }
    tospirv.yield %new : f32
  }

  %moved = tospirv.scatter %ids into %z[%ids] dims = [0] : !ids into !complex[!ids] {
  ^bb0(%old: complex<f32>, %id: i64):
    %unit = complex.create %zero, %one : complex<f32>
    %new = complex.add %old, %unit : complex<f32>
    tospirv.yield %new : complex<f32>
  }

  %counted = tospirv.scatter %ids into %x[%ids] dims = [0] : !ids into !floats[!ids] {
  ^bb0(%old: f32, %id: i64):
    %new = tospirv.combine (%old), (%one) : f32 identity [0.0 : f32] {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      tospirv.yield %sum : f32
    }
    tospirv.yield %new : f32
  }

  %kept = scf.if %never -> !floats {
    %table = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]> : !floats
    %outside = arith.constant dense<[0, 1, 2, 3, 4, 6]> : tensor<6xi32>
    %wrong = tospirv.scatter %table into %table[%outside] dims = [0]
        : !floats into !floats[tensor<6xi32>] {
    ^bb0(%old: f32, %update: f32):
      tospirv.yield %update : f32
    }
    scf.yield %wrong : !floats
  } else {
    scf.yield %x : !floats
  }

  %backwards = arith.constant dense<[[2], [1], [0]]> : tensor<3x1xi32>
  %reversed = scf.forall (%start) = (0) to (6) step (3) shared_outs(%all = %x) -> !floats {
    %tile = tensor.extract_slice %x[%start] [3] [1] : !floats to tensor<3xf32>
    %new = tensor.scatter %tile into %tile[%backwards] scatter_dims([0]) unique
        : (tensor<3xf32>, tensor<3xf32>, tensor<3x1xi32>) -> tensor<3xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %all[%start] [3] [1] : tensor<3xf32> into !floats
    }
  }
  return %looped, %moved, %counted, %kept, %reversed : !floats, !complex, !floats, !floats, !floats
}
