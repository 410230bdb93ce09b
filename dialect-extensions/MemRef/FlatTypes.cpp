//===- FlatTypes.cpp - The type that a variable gets ----------------------===//

#include "FlatTypes.h"
#include "ElementTypes.h"

#include "Common/Runs.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/Sizes.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The size of the largest array. The range of a binding has 32 bits, and so
/// has the length of MLIR's array type.
constexpr int64_t kMaxBytes = std::numeric_limits<uint32_t>::max();

Operation *tospirv::getOwner(Value value) {
  Operation *op = value.getDefiningOp();
  return op ? op : value.getParentBlock()->getParentOp();
}

/// Returns the number of elements from the base pointer to the end of `type`,
/// if that is static. It is a double because it can overflow any integer.
static std::optional<double> getSpan(MemRefType type) {
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (!type.hasStaticShape() ||
      failed(type.getStridesAndOffset(strides, offset)) ||
      ShapedType::isDynamic(offset) || ShapedType::isDynamicShape(strides))
    return std::nullopt;
  double span = static_cast<double>(offset) + 1;
  for (auto [size, stride] : llvm::zip_equal(type.getShape(), strides))
    if (size > 0 && stride > 0)
      span += static_cast<double>(size - 1) * static_cast<double>(stride);
  return span;
}

/// Whether `variable` is a *base buffer*: an argument of rank 0 that stands for
/// memory of any length. `expand-strided-metadata` passes a view to a kernel as
/// such a buffer and an offset, which the kernel applies with a
/// `memref.reinterpret_cast`.
static bool isBaseBuffer(const Variable &variable) {
  using enum spirv::StorageClass;
  Value value = variable.values.front();
  return isa<BlockArgument>(value) && variable.type.getRank() == 0 &&
         llvm::is_contained(
             {CrossWorkgroup, PhysicalStorageBuffer, StorageBuffer},
             getStorageClass(variable.type)) &&
         llvm::any_of(value.getUsers(), [](Operation *user) {
           auto view = dyn_cast<memref::ReinterpretCastOp>(user);
           return view && getSpan(view.getType()) != 1;
         });
}

LogicalResult tospirv::chooseFlatType(Variable &variable,
                                      Divisibility &divisibility,
                                      unsigned indexBitwidth,
                                      const spirv::TargetEnv &targetEnv) {
  MemRefType type = variable.type;
  Type declared = type.getElementType();
  std::optional<int64_t> declaredSize = getNaturalSize(declared, indexBitwidth);
  spirv::StorageClass storage = getStorageClass(type);

  Operation *owner =
      variable.global ? variable.global : getOwner(variable.values.front());
  Type element =
      chooseElementType(declared,
                        variable.hasForeignUser ||
                            (variable.global && variable.global.getConstant()),
                        variable.accesses, storage, targetEnv);
  if (!element)
    return emitConversionError(owner)
           << type << " is accessed through types that share no layout, and a "
           << "pointer cannot be cast; use a buffer for each type";
  // MLIR has no SPIR-V constant for an array of complex numbers, so such a
  // global is stored as their parts.
  if (auto complex = dyn_cast<ComplexType>(element);
      complex && variable.global && !variable.global.isUninitialized())
    element = complex.getElementType();

  std::optional<double> span = getSpan(type);
  double bytes =
      span.value_or(0) * static_cast<double>(declaredSize.value_or(1));
  // Memory that is passed by its address needs no length.
  bool isHuge = bytes > kMaxBytes;
  if (isHuge && indexBitwidth == 32)
    return emitConversionError(owner)
           << type
           << " takes 4 GiB or more, and indices have 32 bits; split it";
  if (isHuge && storage != spirv::StorageClass::CrossWorkgroup &&
      storage != spirv::StorageClass::PhysicalStorageBuffer)
    return emitConversionError(owner)
           << type << " takes 4 GiB or more, which only an argument in "
           << "CrossWorkgroup or PhysicalStorageBuffer memory may; split it";
  int64_t length = ShapedType::kDynamic;
  if (span && !isHuge)
    length = llvm::divideCeilSigned(
        static_cast<int64_t>(bytes),
        getNaturalSize(element, indexBitwidth).value_or(1));
  auto flatType = MemRefType::get(length, element, MemRefLayoutAttrInterface(),
                                  type.getMemorySpace());
  if (isBaseBuffer(variable))
    flatType = flatType.clone(ShapedType::kDynamic);

  for (Operation *op : variable.accesses) {
    if (failed(checkAtomic(op, storage, targetEnv)))
      return failure();
    Access access = *Access::get(op);
    if (access.kind == Access::Kind::Opaque && access.getType() != element)
      return emitConversionError(op)
             << "it needs elements of " << access.getType() << ", but " << type
             << " has to be kept as " << element
             << ", and a pointer cannot be cast; give the op a buffer of its "
                "own, of scalars";
  }

  // A row-major array of 32-bit scalars may keep its dimensions, provided that
  // its strides are static, because Convert can index that. Other element types
  // may need emulation, which handles only one dimension.
  bool isWord =
      element == declared &&
      (declared.isIndex() || declared.isInteger(32) || declared.isF32());
  bool isPlain =
      isWord && !isHuge && !variable.global &&
      llvm::none_of(variable.accesses, isRun) &&
      type.getLayout().isIdentity() &&
      (span ? type.getNumElements() > 0
            : !ShapedType::isDynamicShape(type.getShape().drop_front()));
  bool hasUsableType = flatType == type || isPlain;
  bool hasOnlyDirectAccesses =
      llvm::all_of(variable.accesses, [&](Operation *access) {
        return isDirectAccess(access, storage, targetEnv);
      });
  if (variable.isIndirect || !hasUsableType || !hasOnlyDirectAccesses) {
    variable.flatType = flatType;
  } else if (!variable.hasForeignUser) {
    variable.wide =
        WideLayout::choose(type, variable.accesses, divisibility, targetEnv);
    if (variable.wide)
      variable.flatType = variable.wide->getType();
  }
  return success();
}
