// Calls inside nested loops and branches, one of them from a Linalg body.
// INPUT: 11xf32 uniform -1 1
// INPUT: index values 3
func.func private @clamp(%v: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %large = arith.cmpf ogt, %v, %half : f32
  cf.cond_br %large, ^limit, ^keep
^limit:
  return %half : f32
^keep:
  return %v : f32
}

func.func private @step(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) {
  ^bb0(%v: f32, %o: f32):
    %k = func.call @clamp(%v) : (f32) -> f32
    %s = arith.addf %k, %v : f32
    linalg.yield %s : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @main(%x: tensor<11xf32>, %n: index) -> tensor<11xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %any = tensor.cast %x : tensor<11xf32> to tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %any) -> tensor<?xf32> {
    %s = scf.for %j = %i to %n step %c1 iter_args(%inner = %outer) -> tensor<?xf32> {
      %parity = arith.andi %j, %c1 : index
      %even = arith.cmpi eq, %parity, %c0 : index
      %t = scf.if %even -> tensor<?xf32> {
        %u = func.call @step(%inner) : (tensor<?xf32>) -> tensor<?xf32>
        scf.yield %u : tensor<?xf32>
      } else {
        %u = arith.negf %inner : tensor<?xf32>
        scf.yield %u : tensor<?xf32>
      }
      scf.yield %t : tensor<?xf32>
    }
    scf.yield %s : tensor<?xf32>
  }
  %back = tensor.cast %r : tensor<?xf32> to tensor<11xf32>
  return %back : tensor<11xf32>
}
