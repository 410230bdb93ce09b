// What an indexed access of another dialect cannot do. test/execution/compiler/test_indexed_access.py
// runs what it can.

// RUN: tospirv-opt --load-dialect-plugin=%build_dir/lib/AccessPlugin.so %s --convert-to-spirv \
// RUN:   --split-input-file --verify-diagnostics

func.func @two_types(%bytes: memref<64xi8>, %i: index, %x: i16) -> i32 {
  %c0 = arith.constant 0 : index
  %halves = memref.view %bytes[%c0][] : memref<64xi8> to memref<32xi16>
  %words = memref.view %bytes[%c0][] : memref<64xi8> to memref<16xi32>
  memref.store %x, %halves[%i] : memref<32xi16>
  // expected-error @+1 {{it needs elements of 'i32', but 'memref<64xi8, #spirv.storage_class<StorageBuffer>>' has to be kept as 'i16'}}
  %old = access.decrement %words, %i : (memref<16xi32>, index) -> i32
  return %old : i32
}

// -----

func.func @emulated(%m: memref<64xi8>, %i: index) -> i8 {
  // expected-error @+1 {{no Emulate pattern of the op's dialect takes it}}
  %old = access.decrement %m, %i : (memref<64xi8>, index) -> i8
  return %old : i8
}
