//===- UniformBuffers.cpp - Dense arrays in std140 ------------------------===//
//
// A uniform buffer must have the layout std140, in which the elements of an
// array lie a multiple of 16 bytes apart. The elements of a memref are dense,
// and the host relies on that. Both hold for an array of *rows*: vectors of 16
// bytes, each with several of the memref's scalars. So
//
//   %u : !spirv.ptr<!spirv.struct<(!spirv.array<10 x f32, stride=4>)>, Uniform>
//   %element = spirv.AccessChain %u[0, %i]
//
// becomes, in effect,
//
//   %u : ... !spirv.array<3 x vector<4xf32>, stride=16> ...
//   %element = spirv.AccessChain %u[0, %i / 4, %i % 4]
//
// Narrow scalars cannot fill a row, but the conversion has made words of those.
//
//===----------------------------------------------------------------------===//

#include "Finish/Buffers.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

constexpr unsigned kRowBytes = 16;

static int64_t getLanes(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

/// Whether `user` selects an element of the buffer's array, or a component of
/// one, only to load it.
static bool isLoadedElement(Operation *user) {
  auto chain = dyn_cast<spirv::AccessChainOp>(user);
  return chain && chain.getIndices().size() >= 2 &&
         llvm::all_of(chain->getUsers(), llvm::IsaPred<spirv::LoadOp>);
}

/// Rewrites the loads through `chain`, whose base now has rows of `rowLanes`
/// scalars in place of elements of `lanes`. A vector may not lie within one
/// row, so it is loaded a scalar at a time.
static void restateLoads(spirv::AccessChainOp chain, int64_t lanes,
                         unsigned rowLanes) {
  ValueRange indices = chain.getIndices();
  Type indexType = indices[1].getType();
  for (Operation *load : llvm::make_early_inc_range(chain->getUsers())) {
    ImplicitLocOpBuilder b(load->getLoc(), load);
    auto constant = [&](int64_t value) -> Value {
      return spirv::ConstantOp::create(b, indexType,
                                       b.getIntegerAttr(indexType, value));
    };
    Value first = indices[1];
    if (lanes != 1)
      first = spirv::IMulOp::create(b, first, constant(lanes));
    if (indices.size() == 3) {
      Value component = indices[2];
      if (component.getType().getIntOrFloatBitWidth() !=
          indexType.getIntOrFloatBitWidth())
        component = spirv::SConvertOp::create(b, indexType, component);
      first = spirv::IAddOp::create(b, indexType, first, component);
    }

    Type type = load->getResult(0).getType();
    SmallVector<Value> scalars;
    for (int64_t lane : llvm::seq(getLanes(type))) {
      Value position = first;
      if (lane != 0)
        position = spirv::IAddOp::create(b, first, constant(lane));
      Value row = spirv::ShiftRightLogicalOp::create(
          b, position, constant(llvm::Log2_32(rowLanes)));
      Value column =
          spirv::BitwiseAndOp::create(b, position, constant(rowLanes - 1));
      Value pointer = spirv::AccessChainOp::create(
          b, chain.getBasePtr(), ValueRange{indices[0], row, column});
      scalars.push_back(spirv::LoadOp::create(b, pointer));
    }
    Value loaded = scalars.front();
    if (isa<VectorType>(type))
      loaded = spirv::CompositeConstructOp::create(b, type, scalars);
    load->getResult(0).replaceAllUsesWith(loaded);
    load->erase();
  }
  chain.erase();
}

LogicalResult
tospirv::layOutUniformBuffer(BlockArgument buffer,
                             function_ref<InFlightDiagnostic()> emitError) {
  // Anything but a dense array of numbers has a layout that its author chose.
  auto block = dyn_cast<spirv::StructType>(
      cast<spirv::PointerType>(buffer.getType()).getPointeeType());
  if (!block || block.getNumElements() != 1 || !block.hasOffset())
    return success();
  if (isa<spirv::RuntimeArrayType>(block.getElementType(0)))
    return emitError() << "is a uniform buffer, which needs a static size; "
                          "give it one, or use a storage buffer";
  auto array = dyn_cast<spirv::ArrayType>(block.getElementType(0));
  Type scalar = array ? getElementTypeOrSelf(array.getElementType()) : Type();
  if (!scalar || !scalar.isIntOrFloat())
    return success();
  unsigned scalarBytes = scalar.getIntOrFloatBitWidth() / 8;
  int64_t lanes = getLanes(array.getElementType());
  if (scalarBytes < sizeof(uint32_t) ||
      array.getArrayStride() != lanes * scalarBytes ||
      array.getArrayStride() % kRowBytes == 0)
    return success();

  SmallVector<Operation *> users(buffer.getUsers());
  if (auto *other = llvm::find_if_not(users, isLoadedElement);
      other != users.end()) {
    InFlightDiagnostic error = emitError();
    error << "is a uniform buffer, whose elements can only be loaded; use a "
             "storage buffer";
    error.attachNote((*other)->getLoc()) << "it has another use here";
    return error;
  }

  unsigned rowLanes = kRowBytes / scalarBytes;
  Type rows = spirv::ArrayType::get(
      VectorType::get(rowLanes, scalar),
      llvm::divideCeil(array.getNumElements() * lanes, rowLanes), kRowBytes);
  buffer.setType(spirv::PointerType::get(
      spirv::StructType::get(rows, block.getMemberOffset(0)),
      spirv::StorageClass::Uniform));
  for (Operation *user : users)
    restateLoads(cast<spirv::AccessChainOp>(user), lanes, rowLanes);
  return success();
}
