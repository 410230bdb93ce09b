func.func @main(%values: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %value = memref.load %values[%c0] : memref<1xi32>
  gpu.printf "hello %d\n", %value : i32
  return
}
