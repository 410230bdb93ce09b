// RUN: tospirv-opt %s --tospirv-verify-placement --split-input-file --verify-diagnostics

func.func @placed(%m: memref<f32>, %x: f32, %n: index) {
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%carried = %m) -> memref<f32> {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      memref.store %x, %carried[] : memref<f32>
      gpu.terminator
    }
    scf.yield %carried : memref<f32>
  }
  return
}

// -----

func.func @loop() {
  // expected-error @below {{has not been placed: the host has no such loop}}
  scf.forall (%i) in (4) {}
  return
}

// -----

func.func @access(%m: memref<f32>, %x: f32) {
  // expected-error @below {{has not been placed: only a kernel can access an element of a memref}}
  memref.store %x, %m[] : memref<f32>
  return
}

// -----

func.func @generic(%m: memref<f32>, %x: f32) {
  // expected-error @below {{has not been placed: a generic of the host must be on tensors}}
  linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} outs(%m : memref<f32>) {
  ^bb0(%out: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @float(%x: f32, %n: index) {
  %last = scf.for %i = %n to %n step %n iter_args(%carried = %x) -> f32 {
    // expected-error @below {{has not been placed: the host's control flow cannot carry 'f32'}}
    scf.yield %carried : f32
  }
  return
}

// -----

!view = memref<4xf32, strided<[2]>>
func.func @view(%m: !view, %n: index) {
  %last = scf.for %i = %n to %n step %n iter_args(%carried = %m) -> !view {
    // expected-error @below {{the host's control flow cannot carry 'memref<4xf32, strided<[2]>>'}}
    scf.yield %carried : !view
  }
  return
}

// -----

func.func @select(%c: i1, %a: memref<4xf32, strided<[2]>>, %b: memref<4xf32, strided<[2]>>) {
  // expected-error @below {{has not been placed: the host's control flow cannot carry 'memref<4xf32, strided<[2]>>'}}
  %chosen = arith.select %c, %a, %b : memref<4xf32, strided<[2]>>
  return
}
