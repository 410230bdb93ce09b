// RUN: tospirv-opt %s --split-input-file --verify-diagnostics --tospirv-lower-front-ends

func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{cannot compile 'tosa.abs': 'tensor<*xf32>' is unranked}}
  %r = tosa.abs %x : (tensor<*xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// -----

!quantized = tensor<4x!quant.uniform<i8:f32, 0.5>>
func.func @quantized(%x: !quantized) -> !quantized {
  // expected-error @below {{give a quantized tensor the type of its storage}}
  %r = tosa.reverse %x {axis = 0 : i32} : (!quantized) -> !quantized
  return %r : !quantized
}

// -----

func.func @computed_shape(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  // expected-error @below {{cannot compile 'tosa.dim': a shape must be a 'tosa.const_shape'}}
  %size = tosa.dim %y {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  %r = tosa.reshape %x, %size : (tensor<?xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

!image = tensor<1x?x?x1xf32>
func.func @dynamic_weights(%x: !image, %one: tensor<1xf32>) -> !image {
  // expected-error @below {{cannot compile 'tosa.conv2d': give its weights and its bias static sizes}}
  %r = tosa.conv2d %x, %x, %one, %one, %one {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!image, !image, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> !image
  return %r : !image
}

// -----

func.func @shift(%x: tensor<2x2xi32>, %shift: tensor<1xi8>) -> tensor<2x2xi32> {
  // expected-error @below {{cannot compile 'tosa.mul': make its shift constant}}
  %r = tosa.mul %x, %x, %shift : (tensor<2x2xi32>, tensor<2x2xi32>, tensor<1xi8>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

func.func @unsigned(%x: tensor<4xui8>) -> tensor<4xui8> {
  // expected-error @below {{cannot compile 'tosa.abs': TOSA does not define it on unsigned integers}}
  %r = tosa.abs %x : (tensor<4xui8>) -> tensor<4xui8>
  return %r : tensor<4xui8>
}

// -----

func.func @wide_unsigned(%x: tensor<4xui64>) -> tensor<4xui64> {
  // expected-error @below {{TOSA has no unsigned integers of more than 32 bits}}
  %r = tosa.maximum %x, %x : (tensor<4xui64>, tensor<4xui64>) -> tensor<4xui64>
  return %r : tensor<4xui64>
}

// -----

func.func @custom(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot compile 'tosa.custom': MLIR has no lowering of it}}
  %r = tosa.custom %x {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
