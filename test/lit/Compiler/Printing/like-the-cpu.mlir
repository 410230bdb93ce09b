// A test for MLIR's CPU runner prints the same text on a device, but for the addresses of arrays.

// RUN: mlir-opt %s --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops \
// RUN:     --convert-vector-to-scf --expand-strided-metadata --lower-affine --convert-scf-to-cf \
// RUN:     --convert-func-to-llvm --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | mlir-runner --entry-point-result=void --shared-libs=%runner_libraries \
// RUN:   | sed 's/base@ = 0x[0-9a-f]*/base@ = 0x0/' > %t.cpu
// RUN: FileCheck %s < %t.cpu

// The validation layer takes several times as long to compile so many kernels.
// RUN: env -u VK_INSTANCE_LAYERS tospirv-run %s | diff %t.cpu -
// RUN: env -u VK_INSTANCE_LAYERS tospirv-run %s --target=vulkan-minimal -g | diff %t.cpu -

// CHECK: 24
// CHECK-NEXT: ( ( 1, -2 ), ( 3, -128 ) )

func.func private @printMemrefF32(tensor<*xf32>)
func.func private @printMemrefI64(memref<*xi64>)
func.func private @printF64(f64)
func.func private @printComma()
func.func private @printNewline()

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %one = arith.constant dense<1.0> : tensor<f32>
  %p = linalg.reduce { arith.mulf } ins(%x : tensor<4xf32>) outs(%one : tensor<f32>) dimensions = [0]
  %v = tensor.extract %p[] : tensor<f32>
  vector.print %v : f32
  %bytes = arith.constant dense<[[1, -2], [3, -128]]> : vector<2x2xi8>
  vector.print %bytes : vector<2x2xi8>

  // Every kind of scalar, text that looks like a format, and punctuation.
  %wide = arith.constant dense<[[-9223372036854775807, 2, 3], [4, 5, 1099511627776]]> : tensor<2x3xi64>
  %least = tensor.extract %wide[%c0, %c0] : tensor<2x3xi64>
  %truth = arith.constant dense<[true, false]> : vector<2xi1>
  %halves = arith.constant dense<[0.1, -0.0, 0x7C00]> : vector<3xf16>
  %brain = arith.truncf %v : f32 to bf16
  %huge = arith.constant 1.25e300 : f64
  %all_ones = arith.constant -1 : index
  %signless = arith.constant dense<[-1, 7]> : vector<2xi16>
  %unsigned = vector.bitcast %signless : vector<2xi16> to vector<2xui16>
  scf.for %i = %c0 to %c3 step %c1 {
    vector.print %i : index punctuation <comma>
    vector.print punctuation <open>
    vector.print %least : i64 punctuation <no_punctuation>
    vector.print punctuation <close>
    vector.print str " 100%s \"%n\" é\\\n"
    vector.print %truth : vector<2xi1>
    vector.print %halves : vector<3xf16>
    vector.print %brain : bf16
    vector.print %all_ones : index
    vector.print %unsigned : vector<2xui16>
    func.call @printF64(%huge) : (f64) -> ()
    func.call @printComma() : () -> ()
    func.call @printNewline() : () -> ()
  }

  // A generic that only prints is kept, and one whose result has two readers runs once.
  %squares = linalg.map ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) (%a: f32, %unused: f32) {
    vector.print %a : f32
    %square = arith.mulf %a, %a : f32
    linalg.yield %square : f32
  }
  %sums = linalg.add ins(%squares, %squares : tensor<4xf32>, tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %dead = linalg.map ins(%squares : tensor<4xf32>) outs(%x : tensor<4xf32>) (%a: f32, %unused: f32) {
    vector.print %a : f32 punctuation <comma>
    linalg.yield %a : f32
  }
  %unranked = tensor.cast %sums : tensor<4xf32> to tensor<*xf32>
  func.call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()

  // A view, and a vector that only a kernel can hold.
  %memory = memref.alloc() : memref<2x3xi64>
  bufferization.materialize_in_destination %wide in writable %memory : (tensor<2x3xi64>, memref<2x3xi64>) -> ()
  %view = memref.subview %memory[0, 1] [2, 2] [1, 1] : memref<2x3xi64> to memref<2x2xi64, strided<[3, 1], offset: 1>>
  %any = memref.cast %view : memref<2x2xi64, strided<[3, 1], offset: 1>> to memref<*xi64>
  func.call @printMemrefI64(%any) : (memref<*xi64>) -> ()
  %rows = vector.transfer_read %memory[%c0, %c0], %least : memref<2x3xi64>, vector<2x5xi64>
  vector.print %rows : vector<2x5xi64>
  return
}
