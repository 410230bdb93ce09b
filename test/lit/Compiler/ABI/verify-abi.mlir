// RUN: tospirv-opt %s --tospirv-verify-abi --split-input-file --verify-diagnostics

// The default target has four bindings.
tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [1, 1, 1]
    bindings = [<read = true>, <read = true>, <read = true>, <write = true>]>} {
  gpu.module @code {
    gpu.func @kernel(%ok: i1) kernel {
      gpu.return
    }
  }
}

// -----

// The status word would be a fifth.
// expected-error @below {{has more bindings or push constants than the target}}
tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [1, 1, 1]
    bindings = [<read = true>, <read = true>, <read = true>, <write = true>] assertions = ["no"]>} {
^bb0:
}

// -----

// expected-error @below {{has no ABI}}
tospirv.kernel @kernel {
  func.func @body(%n: index) {
    return
  }
}

// -----

tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [1, 1, 1]>} {
  gpu.module @code {
    gpu.func @kernel(%ok: i1) kernel {
      // expected-error @below {{cannot be in a kernel that has an ABI}}
      cf.assert %ok, "no"
      gpu.return
    }
  }
}
