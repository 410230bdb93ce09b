//===- Accesses.cpp - Accesses to flat variables --------------------------===//

#include "Accesses.h"

#include "ConvertToSPIRV/Expr.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "ConvertToSPIRV/TypeEmulator.h"
#include "IRUtils/Blocks.h"
#include "IRUtils/Sizes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::Capability;
using spirv::StorageClass;

OpOperand *tospirv::getAccessedOperand(Operation *op) {
  if (isa<memref::LoadOp, memref::GenericAtomicRMWOp>(op))
    return &op->getOpOperand(0);
  if (isa<memref::StoreOp, memref::AtomicRMWOp>(op))
    return &op->getOpOperand(1);
  return nullptr;
}

static Type getAccessedType(Operation *access) {
  return getElementTypeOrSelf(getAccessedOperand(access)->get());
}

static bool isAtomic(Operation *access) {
  return isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(access);
}

/// Whether memory is *local*: only one invocation can see it. SPIR-V has no
/// atomics on such memory, and none are needed.
static bool isLocal(StorageClass storage) {
  return storage == StorageClass::Function || storage == StorageClass::Private;
}

/// Whether every bit pattern of the type's bytes is a value of it.
static bool fillsItsBytes(Type type) {
  return type.isSignlessIntOrFloat() &&
         getNaturalSize(type).value_or(0) * 8 == type.getIntOrFloatBitWidth();
}

bool tospirv::isDirectAccess(Operation *access, StorageClass storage,
                             const spirv::TargetEnv &targetEnv) {
  if (!isAtomic(access))
    return true;
  if (isLocal(storage))
    return false;
  Type type = getAccessedType(access);
  auto atomic = dyn_cast<memref::AtomicRMWOp>(access);
  if (!isa<FloatType>(type))
    return !atomic || atomic.getKind() != arith::AtomicRMWKind::muli;
  return atomic && atomic.getKind() == arith::AtomicRMWKind::addf &&
         ((type.isF32() && targetEnv.allows(Capability::AtomicFloat32AddEXT)) ||
          (type.isF64() && isNativeScalar(type, targetEnv) &&
           targetEnv.allows(Capability::AtomicFloat64AddEXT)));
}

LogicalResult tospirv::checkAtomic(Operation *access, StorageClass storage,
                                   const spirv::TargetEnv &targetEnv) {
  if (!isAtomic(access) || isLocal(storage) ||
      targetEnv.allows(Capability::Int64Atomics))
    return success();
  Type type = getAccessedType(access);
  if (!type.isIntOrFloat() || getNaturalSize(type) != 8 ||
      (type.isF64() && isDirectAccess(access, storage, targetEnv)))
    return success();
  return emitConversionError(access)
         << "an atomic update of " << type
         << " needs the capability Int64Atomics, which the target lacks; "
            "update a 32-bit element, or use a target that has it";
}

/// Returns the element type for a variable whose accesses are all of whole
/// vectors of `type`. In order of preference it is the vector itself, 32-bit
/// words, or the vector's scalars.
static Type getVectorStorage(VectorType type, StorageClass storage,
                             const spirv::TargetEnv &targetEnv) {
  Type element = type.getElementType();
  if (!fillsItsBytes(element))
    return element;
  unsigned width = element.getIntOrFloatBitWidth();
  bool isStorable =
      width >= 32 || isLocal(storage) || storage == StorageClass::Workgroup ||
      (storage == StorageClass::StorageBuffer &&
       targetEnv.allows(width == 8 ? Capability::StorageBuffer8BitAccess
                                   : Capability::StorageBuffer16BitAccess));
  // An array of three-element vectors would be padded to four, unlike a memref.
  int64_t lanes = type.getNumElements();
  if (isStorable && isNativeVector(type, targetEnv) && lanes != 3)
    return type;
  // Storing part of a word takes two atomics, so narrow scalars are stored as
  // whole words if they fill them.
  if (width >= 32 || lanes * width % 32 != 0)
    return element;
  int64_t words = lanes * width / 32;
  Type word = IntegerType::get(type.getContext(), 32);
  return words == 2 || words == 4 ? VectorType::get(words, word) : word;
}

Type tospirv::chooseElementType(Type declared, bool keepDeclared,
                                ArrayRef<Operation *> accesses,
                                StorageClass storage,
                                const spirv::TargetEnv &targetEnv) {
  MLIRContext *context = declared.getContext();
  SetVector<Type> types;
  if (keepDeclared || accesses.empty())
    types.insert(declared);
  int64_t widestAtomic = 0;
  for (Operation *access : accesses) {
    Type type = getAccessedType(access);
    if (isAtomic(access) && !isLocal(storage)) {
      widestAtomic = std::max(widestAtomic, getNaturalSize(type).value_or(0));
      // Compare-and-exchange takes only integers.
      if (isa<FloatType>(type) && !isDirectAccess(access, storage, targetEnv))
        type = IntegerType::get(context, type.getIntOrFloatBitWidth());
    }
    types.insert(type);
  }
  // Vectors and complex numbers stay whole only if the variable was declared
  // with them. A view of other elements need not be aligned for a whole one.
  if (types.size() == 1 && types.front() == declared) {
    auto vector = dyn_cast<VectorType>(declared);
    return vector ? getVectorStorage(vector, storage, targetEnv) : declared;
  }

  SetVector<Type> scalars;
  for (Type type : types)
    scalars.insert(getScalarsOf(type).first);
  if (scalars.size() == 1)
    return scalars.front();
  // Several scalar types share the integer of the narrowest, and a wider access
  // is split. An atomic cannot be split.
  if (!llvm::all_of(scalars, fillsItsBytes))
    return {};
  unsigned width =
      llvm::min_element(scalars, [](Type a, Type b) {
        return a.getIntOrFloatBitWidth() < b.getIntOrFloatBitWidth();
      })->getIntOrFloatBitWidth();
  return widestAtomic * 8 > width ? Type() : IntegerType::get(context, width);
}

static SmallVector<Value> getScalars(LayoutBuilder &b, Value value) {
  return llvm::to_vector_of<Value>(splitIntoScalars({b, b.getLoc(), value}));
}

/// Reads the bytes of `values`, which have one type, as `count` values of
/// `type`.
static SmallVector<Value> reinterpret(LayoutBuilder &b, ArrayRef<Value> values,
                                      Type type, int64_t count) {
  if (values.front().getType() == type)
    return llvm::to_vector(values);
  SmallVector<Value> scalars;
  for (Value value : values)
    scalars.append(getScalars(b, value));

  Type from = scalars.front().getType();
  auto [to, lanes] = getScalarsOf(type);
  if (std::ssize(scalars) != count * lanes) {
    Value whole = vector::FromElementsOp::create(
        b, VectorType::get(std::ssize(scalars), from), scalars);
    scalars = getScalars(b, vector::BitCastOp::create(
                                b, VectorType::get(count * lanes, to), whole));
  } else if (from != to) {
    for (Value &scalar : scalars)
      scalar = arith::BitcastOp::create(b, to, scalar);
  }
  if (to == type)
    return scalars;
  SmallVector<Expr> parts;
  for (Value scalar : scalars)
    parts.emplace_back(b, b.getLoc(), scalar);
  return {joinScalars(parts, type)};
}

/// The value that `atomic` stores in place of `old`.
static Value buildUpdate(LayoutBuilder &b, Operation *atomic, Value old) {
  if (auto op = dyn_cast<memref::AtomicRMWOp>(atomic))
    return op.getKind() == arith::AtomicRMWKind::assign
               ? op.getValue()
               : arith::getReductionOp(op.getKind(), b, b.getLoc(), old,
                                       op.getValue());
  return cloneBlock(b, atomic->getRegion(0).front(), old).front();
}

/// Builds `atomic` on `variable[index]`, whose type may be an integer in place
/// of a float. An update that has no instruction becomes a
/// `memref.generic_atomic_rmw`, which casts the bits in its body.
static Value buildAtomic(LayoutBuilder &b, Operation *atomic, Value variable,
                         Value index, StorageClass storage,
                         const spirv::TargetEnv &targetEnv) {
  Type type = getAccessedType(atomic), stored = getElementTypeOrSelf(variable);
  auto convert = [&](Value value, Type to) {
    return reinterpret(b, value, to, 1).front();
  };
  if (auto op = dyn_cast<memref::AtomicRMWOp>(atomic))
    if (op.getKind() == arith::AtomicRMWKind::assign ||
        (type == stored && isDirectAccess(op, storage, targetEnv)))
      return convert(memref::AtomicRMWOp::create(b, op.getKind(),
                                                 convert(op.getValue(), stored),
                                                 variable, index),
                     type);

  auto loop = memref::GenericAtomicRMWOp::create(b, variable, index);
  b.setInsertionPointToEnd(&loop.getAtomicBody().front());
  Value updated = buildUpdate(b, atomic, convert(loop.getCurrentValue(), type));
  memref::AtomicYieldOp::create(b, convert(updated, stored));
  b.setInsertionPointAfter(loop);
  return convert(loop, type);
}

Value tospirv::buildAccess(LayoutBuilder &b, Operation *access,
                           const StridedView &layout, Value variable,
                           const spirv::TargetEnv &targetEnv) {
  auto variableType = cast<MemRefType>(variable.getType());
  Type type = getAccessedType(access), stored = variableType.getElementType();
  int64_t storedSize = getNaturalSize(stored).value_or(1);
  int64_t count = getNaturalSize(type).value_or(1) / storedSize;

  // The access covers `count` consecutive elements of the variable.
  OpFoldResult first = layout.offset;
  for (auto [index, stride] :
       llvm::zip_equal(access->getOperands().take_back(layout.strides.size()),
                       layout.strides))
    first = b.add(first, b.mul(index, stride));
  first = b.mul(first, b.getIndexAttr(count));
  first = b.add(first, b.div(layout.origin, storedSize));
  SmallVector<Value> indices;
  for (int64_t part = 0; part < count; ++part)
    indices.push_back(b.getValue(b.add(first, b.getIndexAttr(part))));

  StorageClass storage =
      cast<spirv::StorageClassAttr>(variableType.getMemorySpace()).getValue();
  if (isAtomic(access) && !isLocal(storage))
    return buildAtomic(b, access, variable, indices.front(), storage,
                       targetEnv);

  // An atomic on local memory is a plain load, an update and a store.
  Value read, written;
  if (auto store = dyn_cast<memref::StoreOp>(access)) {
    written = store.getValue();
  } else {
    SmallVector<Value> parts;
    for (Value index : indices)
      parts.push_back(memref::LoadOp::create(b, variable, index));
    read = reinterpret(b, parts, type, 1).front();
    if (isAtomic(access))
      written = buildUpdate(b, access, read);
  }
  if (written)
    for (auto [part, index] :
         llvm::zip_equal(reinterpret(b, written, stored, count), indices))
      memref::StoreOp::create(b, part, variable, index);
  return read;
}
