//===- ElementTypes.cpp - One type for each variable ----------------------===//

#include "ElementTypes.h"

#include "Common/Runs.h"
#include "ConvertToSPIRV/Expr.h"
#include "ConvertToSPIRV/IndexBitwidth.h"
#include "ConvertToSPIRV/IndexedAccess.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "ConvertToSPIRV/TypeEmulator.h"
#include "ConvertToSPIRV/Vector/VectorToSPIRV.h"
#include "IRUtils/Blocks.h"
#include "IRUtils/Sizes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::Capability;
using spirv::StorageClass;

static Type getAccessedType(Operation *access) {
  return getElementTypeOrSelf(Access::get(access)->memref->get());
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
  // A device address takes the same capabilities as a storage buffer.
  if (storage == StorageClass::PhysicalStorageBuffer)
    storage = StorageClass::StorageBuffer;
  bool isStorable =
      width >= 32 || isLocal(storage) || storage == StorageClass::Workgroup ||
      storage == StorageClass::CrossWorkgroup ||
      (storage == StorageClass::StorageBuffer &&
       targetEnv.allows(width == 8 ? Capability::StorageBuffer8BitAccess
                                   : Capability::StorageBuffer16BitAccess));
  // An array of three-element vectors would be padded to four, unlike a memref.
  // MLIR cannot parse the type of an array of longer ones than four.
  int64_t lanes = type.getNumElements();
  if (isStorable && isNativeVector(type, targetEnv) &&
      (lanes == 2 || lanes == 4))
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

/// Gives the `run` that replaces `original` its promise of alignment and its
/// wish for a size of words.
template <typename Op>
static Op inheritHints(Op run, Operation *original) {
  if (auto same = dyn_cast<Op>(original))
    run.setAlignmentAttr(same.getAlignmentAttr());
  if (Attribute size = original->getDiscardableAttr(kWordSizeAttrName))
    run->setDiscardableAttr(kWordSizeAttrName, size);
  return run;
}

/// Builds the position of the element that `access` names. The rows of a vector
/// differ by constants, which are added last: `(i + 1) * 64 + j` is built as
/// `(i * 64 + j) + 64`. All rows then share one address, also when it is
/// divided for a wide access, and a GPU adds the constant for free.
static OpFoldResult buildPosition(LayoutBuilder &b, const Access &access,
                                  const StridedView &layout) {
  OpFoldResult position = layout.offset, constant = b.getIndexAttr(0);
  for (auto [operand, stride] :
       llvm::zip_equal(access.indices, layout.strides)) {
    Value index = operand.get();
    auto sum = index.getDefiningOp<arith::AddIOp>();
    if (sum && isRun(access.op) && getConstantIntValue(sum.getRhs()) &&
        getConstantIntValue(stride)) {
      index = sum.getLhs();
      constant = b.add(constant, b.mul(sum.getRhs(), stride));
    }
    position = b.add(position, b.mul(index, stride));
  }
  return b.add(position, constant);
}

SmallVector<Value> tospirv::buildAccess(LayoutBuilder &b, const Access &access,
                                        const StridedView &layout,
                                        Value variable,
                                        const spirv::TargetEnv &targetEnv) {
  auto variableType = cast<MemRefType>(variable.getType());
  Type type = access.getType(), stored = variableType.getElementType();
  unsigned indexBitwidth = getIndexBitwidth(access.op);
  int64_t storedSize = getNaturalSize(stored, indexBitwidth).value_or(1);
  auto countStored = [&](Type whole) {
    return getNaturalSize(whole, indexBitwidth).value_or(1) / storedSize;
  };

  // The access covers `count` consecutive elements of the variable.
  int64_t count = countStored(type);
  OpFoldResult first = buildPosition(b, access, layout);
  first = b.mul(first, b.getIndexAttr(countStored(getAccessedType(access.op))));
  first = b.add(first, b.div(layout.origin, storedSize));
  auto getIndex = [&](int64_t part) {
    return b.getValue(b.add(first, b.getIndexAttr(part)));
  };

  if (access.kind == Access::Kind::Opaque)
    return access.clone(b, variable, getIndex(0))->getResults();
  StorageClass storage =
      cast<spirv::StorageClassAttr>(variableType.getMemorySpace()).getValue();
  if (access.kind == Access::Kind::Atomic && !isLocal(storage))
    return {
        buildAtomic(b, access.op, variable, getIndex(0), storage, targetEnv)};

  // The scalars of a vector stay together as a run, which may become wide.
  if (isa<VectorType>(type) && count > 1 && canHaveRuns(variableType) &&
      !isa<IndexedAccessOpInterface>(access.op)) {
    auto runType = VectorType::get(count, stored);
    if (access.kind == Access::Kind::Load) {
      Value run = inheritHints(
          vector::LoadOp::create(b, runType, variable, getIndex(0)), access.op);
      return reinterpret(b, run, type, 1);
    }
    Value run = reinterpret(b, access.stored->get(), runType, 1).front();
    inheritHints(vector::StoreOp::create(b, run, variable, getIndex(0)),
                 access.op);
    return {};
  }

  // An atomic on local memory is a plain load, an update and a store.
  SmallVector<Value> read;
  if (access.kind != Access::Kind::Store) {
    for (int64_t part : llvm::seq(count))
      read.push_back(access.buildLoad(b, variable, getIndex(part)));
    read = reinterpret(b, read, type, 1);
  }
  if (access.kind != Access::Kind::Load) {
    Value written = access.stored ? access.stored->get()
                                  : buildUpdate(b, access.op, read.front());
    for (auto [part, value] :
         llvm::enumerate(reinterpret(b, written, stored, count)))
      access.buildStore(b, value, variable,
                        getIndex(static_cast<int64_t>(part)));
  }
  return read;
}
