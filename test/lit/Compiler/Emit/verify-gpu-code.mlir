// RUN: tospirv-opt %s --tospirv-verify-gpu-code --split-input-file --verify-diagnostics

tospirv.kernel @checked {
  gpu.module @code {
    gpu.func @main(%x: f32, %holds: i1) kernel {
      // expected-error @below {{'tospirv.checked' op cannot be in a gpu.func}}
      %y = tospirv.checked %x, %holds, "message" : f32, i1
      gpu.return
    }
  }
}

// -----

// expected-error @below {{'tospirv.kernel' op still has its @body}}
tospirv.kernel @early {
  func.func @body() {
    return
  }
}
