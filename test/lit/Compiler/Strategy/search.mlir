// RUN: echo '{"device_kind": "cpu", "subgroup_size": 8, "capabilities": ["Shader", "Int64"]}' > %t.cpu.json
// RUN: echo '{"device_kind": "cpu", "subgroup_size": 8, "quirks": {"fast_uniform_loads": false}, \
// RUN:   "capabilities": ["Shader", "GroupNonUniform", "GroupNonUniformShuffle"]}' > %t.old.json
// DEFINE: %{select} = tospirv-compile %s -o %t --mlir-disable-threading \
// DEFINE:   --mlir-print-ir-after=tospirv-select-strategy
// RUN: %{select} --target=%t.cpu.json 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: %{select} --target=%t.old.json 2>&1 | FileCheck %s --check-prefix=OLD
// RUN: %{select} 2>&1 | FileCheck %s --check-prefix=GPU
// RUN: %{select} --generic-strategy 2>&1 | FileCheck %s --check-prefix=GENERIC

// Lanes follow the columns, so that all of them read the same rows of A. Where
// that is no cheaper, they share those loads.
// CPU: tospirv.strategy = #tospirv.strategy<tile = [{{16|32}}, {{[2-8]}}, {{[2-8]}}] axes = [<loops = [1],
// OLD: tospirv.strategy = #tospirv.strategy<tile = [{{.*}}] axes = [<loops = [1], {{.*}} shared_loop = 0>
// GPU: tospirv.strategy = #tospirv.strategy<tile = [{{[4-8]}}, {{[4-8]}}, {{8|16}}] {{.*}} staging = {{1|2}}>
// GENERIC: tospirv.strategy = #tospirv.strategy<tile = [1, 1, 1] axes = [<loops = [0, 1], invocations = 64>]>
func.func @matmul(%a: tensor<1024x1024xf32>, %b: tensor<1024x1024xf32>,
                  %c: tensor<1024x1024xf32>) -> tensor<1024x1024xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<1024x1024xf32>, tensor<1024x1024xf32>)
                     outs(%c : tensor<1024x1024xf32>) -> tensor<1024x1024xf32>
  return %0 : tensor<1024x1024xf32>
}

// Few long rows are shared among invocations.
// GPU: tospirv.strategy = #tospirv.strategy<{{.*}} reducers =
func.func @sums(%x: tensor<16x4096xf32>, %init: tensor<16xf32>) -> tensor<16xf32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<16x4096xf32>)
                                    outs(%init : tensor<16xf32>) dimensions = [1]
  return %0 : tensor<16xf32>
}

// If their order matters, a GPU shares only the loading, and a CPU nothing.
// GPU: tospirv.strategy = #tospirv.strategy<{{.*}} run = 4>
// CPU: arith.addf
// CPU: tospirv.strategy = #tospirv.strategy<
// CPU: tospirv.strategy = #tospirv.strategy<
// CPU-NOT: reducers
func.func @ordered(%x: tensor<16x4096xf32>, %init: tensor<16xf32>) -> tensor<16xf32> {
  %0 = linalg.reduce { arith.subf } ins(%x : tensor<16x4096xf32>)
                                    outs(%init : tensor<16xf32>) dimensions = [1]
  return %0 : tensor<16xf32>
}
