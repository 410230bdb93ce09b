//===- Signatures.cpp - Patterns for function ops -------------------------===//

#include "ConvertToSPIRV/Signatures.h"

#include "ConvertToSPIRV/Rewrites.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Gives `argument` the type i32, or a vector of i32, if its storage class
/// cannot hold its own type, and rebuilds the value for its users. Returns
/// whether it did. The caller updates the function's type.
static bool receiveAsWords(FunctionOpInterface function, BlockArgument argument,
                           PatternRewriter &rewriter,
                           const spirv::TargetEnv &targetEnv) {
  unsigned index = argument.getArgNumber();
  StringRef abiName = spirv::getInterfaceVarABIAttrName();
  auto abi =
      function.getArgAttrOfType<spirv::InterfaceVarABIAttr>(index, abiName);
  bool isShader = targetEnv.allows(spirv::Capability::Shader);
  spirv::StorageClass storage = spirv::StorageClass::StorageBuffer;
  if (!isShader)
    storage = spirv::StorageClass::Function;
  else if (function.getArgAttr(index, kPushConstantOffsetAttrName))
    storage = spirv::StorageClass::PushConstant;
  else if (abi)
    storage = abi.getStorageClass().value_or(storage);

  Type type = argument.getType();
  auto [scalar, count] = getScalarsOf(type);
  if (!scalar.isSignlessIntOrFloat() ||
      !TypeEmulator::needsIntegerStorage(scalar, storage, targetEnv))
    return false;
  unsigned stride = TypeEmulator::getNaturalBits(scalar);
  Type words = rewriter.getI32Type();
  // An OpenCL host passes exactly the bytes of the type, and has no booleans.
  if (Type bytes = rewriter.getIntegerType(llvm::PowerOf2Ceil(count * stride));
      !isShader && count * stride <= 16 && isNativeScalar(bytes, targetEnv))
    words = bytes;
  if (count * stride > 32) {
    words = VectorType::get(llvm::divideCeilSigned(count * stride, 32), words);
    // `spirv.interface_var_abi` may name a storage class only on a scalar. A
    // vector goes in a storage buffer, so it cannot stand for another class.
    if (abi && isShader && storage != spirv::StorageClass::StorageBuffer)
      return false;
    if (abi)
      function.setArgAttr(index, abiName,
                          spirv::getInterfaceVarABIAttr(
                              abi.getDescriptorSet(), abi.getBinding(),
                              std::nullopt, abi.getContext()));
  }

  auto uses = llvm::to_vector(llvm::make_pointer_range(argument.getUses()));
  argument.setType(words);
  Value value = unpack(
      splitIntoScalars({rewriter, argument.getLoc(), argument}), type, stride);
  for (OpOperand *use : uses)
    rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(value); });
  return true;
}

static bool isEntryPoint(FunctionOpInterface function) {
  return !function.isExternal() &&
         function->hasAttr(spirv::getEntryPointABIAttrName());
}

void tospirv::addEntryPointExpansion(const spirv::TargetEnv &targetEnv,
                                     RewritePatternSet &patterns,
                                     StringRef name) {
  addRewrite(
      patterns, name, [&targetEnv](Operation *op, PatternRewriter &rewriter) {
        auto function = cast<FunctionOpInterface>(op);
        if (!isEntryPoint(function))
          return failure();
        rewriter.setInsertionPointToStart(&function.front());
        // The entry block of a `gpu.func` also has its attributions as
        // arguments, after those of the signature.
        auto arguments =
            function.getArguments().take_front(function.getNumArguments());
        bool changed = false;
        for (BlockArgument argument : arguments)
          changed |= receiveAsWords(function, argument, rewriter, targetEnv);
        if (changed)
          rewriter.modifyOpInPlace(op, [&] {
            function.setType(function.cloneTypeWith(
                ValueRange(arguments).getTypes(), function.getResultTypes()));
          });
        return success(changed);
      });
}

void tospirv::addSignatureConversion(const TypeConverter &converter,
                                     RewritePatternSet &patterns,
                                     StringRef name) {
  addConversion(
      converter, patterns, name,
      [&converter](Operation *op, ArrayRef<ValueRange>,
                   ConversionPatternRewriter &rewriter) {
        auto function = cast<FunctionOpInterface>(op);
        // A value may become several. Each inherits its attributes.
        SmallVector<Type> inputs, results;
        SmallVector<DictionaryAttr> inputAttrs, resultAttrs;
        for (auto [index, type] :
             llvm::enumerate(function.getArgumentTypes())) {
          if (failed(converter.convertType(type, inputs)))
            return failure();
          inputAttrs.resize(inputs.size(), function.getArgAttrDict(index));
        }
        for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
          if (failed(converter.convertType(type, results)))
            return failure();
          resultAttrs.resize(results.size(), function.getResultAttrDict(index));
        }
        // Splitting an entry point's argument would change its interface.
        if (isEntryPoint(function) &&
            inputs.size() != function.getNumArguments())
          return failure();
        // Only the entry block is converted here. Each other block is converted
        // by the pattern of a branch to it.
        if (!function.isExternal())
          if (auto signature =
                  converter.convertBlockSignature(&function.front()))
            rewriter.applySignatureConversion(&function.front(), *signature,
                                              &converter);
        rewriter.modifyOpInPlace(op, [&] {
          function.setType(function.cloneTypeWith(inputs, results));
          function.setAllArgAttrs(inputAttrs);
          function.setAllResultAttrs(resultAttrs);
        });
        return success();
      });
}
