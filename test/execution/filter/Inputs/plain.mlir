// The contents of a gpu.module whose memory needs no flattening, and has its storage class. So its
// kernel and its loads are converted even while ops that use the same buffers are left.
func.func @halve(%x: vector<8xf32>) -> (vector<8xf32>, f64) {
  %half = arith.constant dense<0.5> : vector<8xf32>
  %y = arith.mulf %x, %half : vector<8xf32>
  %last = vector.extract %y[7] : f32 from vector<8xf32>
  %double = arith.extf %last : f32 to f64
  return %y, %double : vector<8xf32>, f64
}

gpu.func @main(%rows: memref<64x8xf32, #spirv.storage_class<StorageBuffer>>,
               %sums: memref<64xf32, #spirv.storage_class<StorageBuffer>>) kernel
    attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
  %c0 = index.constant 0
  %c3 = index.constant 3
  %c63 = index.constant 63
  %i = gpu.global_id x
  %mirror = index.sub %c63, %i
  %lane = index.and %i, %c3
  %words = memref.alloc() : memref<64xf32, #gpu.address_space<workgroup>>
  %shorts = memref.alloc() : memref<64x2xi16, #gpu.address_space<workgroup>>
  %own = memref.load %rows[%i, %lane] : memref<64x8xf32, #spirv.storage_class<StorageBuffer>>
  %row = vector.load %rows[%i, %c0] : memref<64x8xf32, #spirv.storage_class<StorageBuffer>>, vector<8xf32>
  %short = arith.fptosi %own : f32 to i16
  %twice = vector.broadcast %short : i16 to vector<2xi16>
  memref.store %own, %words[%i] : memref<64xf32, #gpu.address_space<workgroup>>
  vector.store %twice, %shorts[%i, %c0] : memref<64x2xi16, #gpu.address_space<workgroup>>, vector<2xi16>
  gpu.barrier
  %word = memref.load %words[%mirror] : memref<64xf32, #gpu.address_space<workgroup>>
  %other = memref.load %shorts[%mirror, %c0] : memref<64x2xi16, #gpu.address_space<workgroup>>
  %isLow = index.cmp ult(%lane, %c3)
  %halved:2 = scf.if %isLow -> (vector<8xf32>, f64) {
    %r:2 = func.call @halve(%row) : (vector<8xf32>) -> (vector<8xf32>, f64)
    scf.yield %r#0, %r#1 : vector<8xf32>, f64
  } else {
    %one = arith.constant 1.0 : f64
    scf.yield %row, %one : vector<8xf32>, f64
  }
  vector.store %halved#0, %rows[%i, %c0] : memref<64x8xf32, #spirv.storage_class<StorageBuffer>>, vector<8xf32>
  %size = math.absf %halved#1 : f64
  %single = arith.truncf %size : f64 to f32
  %float = arith.sitofp %other : i16 to f32
  %product = math.fma %word, %float, %single : f32

  // A table, and a tile whose size only affine.min bounds, as tiling leaves them.
  %table = arith.constant dense<[2.0, 3.0, 5.0, 7.0]> : tensor<4xf32>
  %entry = tensor.extract %table[%lane] : tensor<4xf32>
  %rest = affine.min affine_map<()[i] -> (64 - i, 32)>()[%i]
  %length = affine.apply affine_map<()[n] -> (n ceildiv 8)>()[%rest]
  %tile = memref.alloca(%length) : memref<?xf32>
  linalg.fill ins(%entry : f32) outs(%tile : memref<?xf32>)
  linalg.add ins(%tile, %tile : memref<?xf32>, memref<?xf32>) outs(%tile : memref<?xf32>)
  %filled = memref.load %tile[%c0] : memref<?xf32>
  %sum = arith.addf %product, %filled : f32
  memref.store %sum, %sums[%i] : memref<64xf32, #spirv.storage_class<StorageBuffer>>
  gpu.return
}
