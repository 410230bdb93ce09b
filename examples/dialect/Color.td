//===- Color.td - A small dialect for pixels ---------------*- tablegen -*-===//

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Color_Dialect : Dialect {
  let name = "color";
  let cppNamespace = "::color";
  let useDefaultTypePrinterParser = 1;
}

def Color_RGB : TypeDef<Color_Dialect, "RGB"> {
  let summary = "A color of three f32 channels";
  let mnemonic = "rgb";
}

class Color_Op<string mnemonic, list<Trait> traits = []>
    : Op<Color_Dialect, mnemonic, traits # [Pure]> {
  let assemblyFormat = "operands attr-dict";
}

class Color_ElementwiseOp<string mnemonic>
    : Color_Op<mnemonic, ElementwiseMappable.traits # [SameOperandsAndResultType]> {
  let results = (outs FloatLike:$result);
  let assemblyFormat = "operands attr-dict `:` type($result)";
}

def Color_MixOp : Color_ElementwiseOp<"mix"> {
  let summary = "x * (1 - t) + y * t";
  let arguments = (ins FloatLike:$x, FloatLike:$y, FloatLike:$t);
}

def Color_ScreenOp : Color_ElementwiseOp<"screen"> {
  let summary = "x + y - x * y";
  let arguments = (ins FloatLike:$x, FloatLike:$y);
}

def Color_MakeOp : Color_Op<"make"> {
  let summary = "A color from its channels";
  let arguments = (ins F32:$red, F32:$green, F32:$blue);
  let results = (outs Color_RGB:$result);
}

def Color_DistanceOp : Color_Op<"distance"> {
  let summary = "The Euclidean distance between two colors";
  let arguments = (ins Color_RGB:$x, Color_RGB:$y);
  let results = (outs F32:$result);
}

def Color_WeighOp : Color_Op<"weigh"> {
  let summary = "The dot product of two words of four unsigned bytes";
  let arguments = (ins I32:$pixel, I32:$weights);
  let results = (outs I32:$result);
}

def Color_ConvertOp : Color_Op<"convert", [AllTypesMatch<["pixels", "result"]>]> {
  let summary = "Pixels, a row of channels each, times a square matrix";
  let arguments = (ins 2DTensorOf<[F32]>:$pixels, 2DTensorOf<[F32]>:$matrix);
  let results = (outs 2DTensorOf<[F32]>:$result);
  let assemblyFormat = "operands attr-dict `:` type($pixels) `,` type($matrix)";
  let hasVerifier = 1;
}

class Color_ImageOp<string mnemonic>
    : Color_Op<mnemonic, [AllTypesMatch<["image", "result"]>]> {
  let arguments = (ins 2DTensorOf<[F32]>:$image);
  let results = (outs 2DTensorOf<[F32]>:$result);
  let assemblyFormat = "$image attr-dict `:` type($image)";
}

def Color_MirrorOp : Color_ImageOp<"mirror"> {
  let summary = "An image with each row reversed";
}

def Color_IntegrateOp : Color_ImageOp<"integrate"> {
  let summary = "The running sum along each row of an image";
}
