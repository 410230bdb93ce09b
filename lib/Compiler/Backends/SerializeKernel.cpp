//===- SerializeKernel.cpp - A kernel's file ------------------------------===//

#include "Compiler/Backends/SerializeKernel.h"

#include "Compiler/Backends/Backends.h"
#include "Finish/Finish.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the shape of `product`, if a target can list such a one.
static std::optional<MatrixShape>
getShape(spirv::KHRCooperativeMatrixMulAddOp product) {
  using enum spirv::CooperativeMatrixOperandsKHR;
  auto lhs = cast<spirv::CooperativeMatrixType>(product.getA().getType());
  auto rhs = cast<spirv::CooperativeMatrixType>(product.getB().getType());
  Type factor = lhs.getElementType();
  Type sum =
      cast<spirv::CooperativeMatrixType>(product.getType()).getElementType();
  std::array size = {lhs.getRows(), rhs.getColumns(), lhs.getColumns()};
  if (factor != rhs.getElementType())
    return std::nullopt;
  if (factor.isF16() && sum.isF32())
    return MatrixShape{FactorType::F16, size};
  if (factor.isInteger(8) && sum.isInteger(32) &&
      product.getMatrixOperands() ==
          (ASigned | BSigned | CSigned | ResultSigned))
    return MatrixShape{FactorType::I8, size};
  return std::nullopt;
}

/// Returns the shapes of all products in `module`, or none if one has no shape.
static std::vector<MatrixShape> listMatrices(spirv::ModuleOp module) {
  std::vector<MatrixShape> shapes;
  WalkResult walk =
      module.walk([&](spirv::KHRCooperativeMatrixMulAddOp product) {
        std::optional<MatrixShape> shape = getShape(product);
        if (!shape)
          return WalkResult::interrupt();
        if (!llvm::is_contained(shapes, *shape))
          shapes.push_back(*shape);
        return WalkResult::advance();
      });
  if (walk.wasInterrupted())
    shapes.clear();
  return shapes;
}

FailureOr<std::string> tospirv::serializeKernel(KernelOp kernel,
                                                bundle::Kernel &entry) {
  const TargetBackend *backend =
      lookupTargetBackend(getTarget(kernel), kernel.getLoc());
  if (!backend)
    return failure();
  spirv::ModuleOp module = *kernel.getOps<spirv::ModuleOp>().begin();
  entry.matrices = listMatrices(module);
  FailureOr<SmallVector<uint32_t, 0>> binary = serializeAndValidate(
      module, kernel.getUnguarded() &&
                  getTargetAttr(kernel).getPolicy().clampsAccesses);
  if (failed(binary))
    return failure();
  FailureOr<KernelFile> file = backend->serialize(module, *binary);
  if (failed(file))
    return failure();

  entry.file += file->suffix;
  entry.entryPoint = file->entryPoint;
  entry.language = file->language;
  entry.languageVersion = file->languageVersion;
  entry.pushConstantSlot = file->pushConstantSlot;
  entry.workgroupCountSlot = file->workgroupCountSlot;
  spirv::VerCapExtAttr needs = module.getVceTripleAttr();
  entry.spirvVersion = {1, static_cast<unsigned>(needs.getVersion())};
  for (spirv::Capability capability : needs.getCapabilities())
    entry.capabilities.emplace_back(spirv::stringifyCapability(capability));
  for (spirv::Extension extension : needs.getExtensions())
    entry.extensions.emplace_back(spirv::stringifyExtension(extension));
  return std::move(file->contents);
}
