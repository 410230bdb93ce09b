//===- OpenCLPrintf.cpp - Printing in an OpenCL kernel --------------------===//
//
// OpenCL's `printf` takes a pointer to a constant array of bytes. MLIR can
// initialize a global variable only from specialization constants, which
// without an id are ordinary constants:
//
//   spirv.SpecConstant @__char_104 = 104 : i8
//   spirv.SpecConstant @__char_0 = 0 : i8
//   spirv.SpecConstantComposite @__text (@__char_104, @__char_0)
//   spirv.GlobalVariable @__format initializer(@__text)
//
// Upstream's pattern passes operands as they are, even an i1, and a format with
// whatever length modifiers it has, although OpenCL lacks `ll`.
//
//===----------------------------------------------------------------------===//

#include "Common/OpenCLPrintf.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

std::string tospirv::explainNoOpenCLPrintf(Operation *op,
                                           const spirv::TargetEnv &targetEnv) {
  if (!targetEnv.allows(spirv::Capability::Int8))
    return "the format of printf needs the capability Int8, which every OpenCL "
           "device has; add it to spirv.target_env";
  if (!op->getParentWithTrait<OpTrait::SymbolTable>() ||
      !op->getParentOfType<FunctionOpInterface>())
    return "only a function in a module can print; put the op in one";
  if (!targetEnv.allows(spirv::Capability::Int64))
    for (Type type : op->getOperandTypes())
      if (auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
          integer && integer.getWidth() > 32)
        return "printing over 32 bits needs the capability Int64, which the "
               "target lacks; print the halves";
  return {};
}

/// Returns a variable that holds `text` and a zero. All formats share their
/// characters, which are first in the module, where a search finds them soon.
static spirv::GlobalVariableOp createFormat(Operation *user, Location loc,
                                            std::string text) {
  text.push_back('\0');
  Operation *module = SymbolTable::getNearestSymbolTable(user);
  Block &body = module->getRegion(0).front();
  Block::iterator function = body.findAncestorOpInBlock(*user)->getIterator();
  SymbolTable symbols(module);
  OpBuilder b(module->getContext());

  SmallVector<Attribute> characters;
  for (char character : text) {
    std::string name = "__char_" + std::to_string(uint8_t(character));
    IntegerAttr value = b.getI8IntegerAttr(static_cast<int8_t>(character));
    auto constant = symbols.lookup<spirv::SpecConstantOp>(name);
    if (!constant || constant.getDefaultValue() != value) {
      constant =
          spirv::SpecConstantOp::create(b, loc, b.getStringAttr(name), value);
      symbols.insert(constant, body.begin());
    }
    characters.push_back(SymbolRefAttr::get(constant));
  }

  auto type = spirv::ArrayType::get(b.getI8Type(), text.size());
  auto contents = spirv::SpecConstantCompositeOp::create(
      b, loc, type, "__text", b.getArrayAttr(characters));
  symbols.insert(contents, function);
  auto variable = spirv::GlobalVariableOp::create(
      b, loc,
      spirv::PointerType::get(type, spirv::StorageClass::UniformConstant),
      "__format", FlatSymbolRefAttr::get(contents));
  symbols.insert(variable, function);
  return variable;
}

void tospirv::buildOpenCLPrintf(OpBuilder &builder, Location loc,
                                Printout printout,
                                const spirv::TargetEnv &targetEnv) {
  ImplicitLocOpBuilder b(loc, builder);
  // As in OpenCL C, floats are passed as doubles if the device has those, and
  // their fields have no length modifier.
  Type real = isNativeScalar(b.getF64Type(), targetEnv) ? Type(b.getF64Type())
                                                        : b.getF32Type();
  for (auto [field, value] :
       llvm::zip_equal(printout.format.fields, printout.values)) {
    if (!field.isFloat())
      continue;
    field.bits = 32;
    if (value.getType() != real)
      value = real.isF64() ? Value(arith::ExtFOp::create(b, real, value))
                           : arith::TruncFOp::create(b, real, value);
  }
  spirv::GlobalVariableOp format =
      createFormat(b.getBlock()->getParentOp(), loc, printout.format.str());
  Value start = spirv::BitcastOp::create(
      b,
      spirv::PointerType::get(b.getI8Type(),
                              spirv::StorageClass::UniformConstant),
      spirv::AddressOfOp::create(b, format));
  spirv::CLPrintfOp::create(b, b.getI32Type(), start, printout.values);
}
