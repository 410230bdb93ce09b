// RUN: tospirv-opt %s --tospirv-adopt-gpu-modules | FileCheck %s

// CHECK-LABEL: func.func @host
// CHECK: gpu.launch
// CHECK: memref.get_global @[[TABLE:table_[0-9]+]]
// CHECK: memref.store %{{.*}}, %arg0[]
// CHECK: tospirv.kernel @unlaunched
// CHECK-NOT: @launched
// CHECK: memref.global "private" constant @[[TABLE]] : memref<f32> = dense<2.0
module attributes {gpu.container_module} {
  memref.global constant @table : memref<f32> = dense<1.0>
  func.func @host(%m: memref<f32>, %n: index) {
    gpu.launch_func @kernels::@launched blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%m : memref<f32>)
    return
  }
  gpu.module @kernels {
    memref.global constant @table : memref<f32> = dense<2.0>
    gpu.func @unlaunched() kernel {
      gpu.return
    }
    gpu.func @launched(%m: memref<f32>) kernel {
      %table = memref.get_global @table : memref<f32>
      %v = memref.load %table[] : memref<f32>
      memref.store %v, %m[] : memref<f32>
      gpu.return
    }
  }
}
