// RUN: tospirv-opt %s --convert-to-spirv --split-input-file --verify-diagnostics

// test/execution/types/test_kernel_arguments.py executes the ops that do convert.

func.func @ownership(%a: memref<4xf32>, %b: memref<4xf32>, %owned: i1) -> i1 {
  // expected-error@+1 {{its results compare addresses, which a shader lacks, and they decide more than what is freed}}
  %isSame = bufferization.dealloc (%a : memref<4xf32>) if (%owned) retain (%b : memref<4xf32>)
  return %isSame : i1
}

// -----

!strided = memref<4xf32, strided<[2]>, #spirv.storage_class<Function>>
func.func @strided() -> !strided {
  %m = memref.alloca() : !strided
  // expected-error@+1 {{a new allocation cannot have the type of its result}}
  %copy = bufferization.clone %m : !strided to !strided
  return %copy : !strided
}

// -----

func.func @tensors(%m: memref<4xf32>) {
  %t = arith.constant dense<1.0> : tensor<4xf32>
  // expected-error@+1 {{SPIR-V has no tensors; finish bufferizing the kernel}}
  bufferization.materialize_in_destination %t in writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}
