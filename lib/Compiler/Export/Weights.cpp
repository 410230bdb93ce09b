//===- Weights.cpp - Constants whose bytes are in files -------------------===//

#include "Compiler/Export/Weights.h"

#include "Compiler/IR/Types.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the types of a file that can give elements of `type`.
static SmallVector<std::string, 2> getDtypes(Type type) {
  if (type.isInteger(1))
    return {"BOOL"};
  if (isNibble(type) && type.isInteger())
    return {"U8", "I8"};
  if (isNibble(type))
    return {"U8", "F4"};
  if (auto integer = dyn_cast<IntegerType>(type)) {
    if (!llvm::is_contained({8, 16, 32, 64}, integer.getWidth()))
      return {};
    std::string width = std::to_string(integer.getWidth());
    if (integer.isSignless())
      return {"I" + width, "U" + width};
    return {(integer.isSigned() ? "I" : "U") + width};
  }
  if (type == ComplexType::get(Float32Type::get(type.getContext())))
    return {"C64"};
  StringRef name = TypeSwitch<Type, StringRef>(type)
                       .Case([](Float8E4M3FNType) { return "F8_E4M3"; })
                       .Case([](Float8E4M3FNUZType) { return "F8_E4M3FNUZ"; })
                       .Case([](Float8E5M2Type) { return "F8_E5M2"; })
                       .Case([](Float8E5M2FNUZType) { return "F8_E5M2FNUZ"; })
                       .Case([](Float8E8M0FNUType) { return "F8_E8M0"; })
                       .Case([](BFloat16Type) { return "BF16"; })
                       .Case([](Float16Type) { return "F16"; })
                       .Case([](Float32Type) { return "F32"; })
                       .Case([](Float64Type) { return "F64"; })
                       .Default(StringRef());
  if (name.empty())
    return {};
  return {name.str()};
}

/// Returns the shapes that the bytes of 4-bit elements of `shape` may have. Any
/// number of the last dimensions are flattened and halved, so 8x2x32 may be
/// 8x2x16, 8x32 or 256. Rows have no padding, so only the last form can round.
static SmallVector<SmallVector<int64_t>>
getPackedShapes(ArrayRef<int64_t> shape) {
  SmallVector<SmallVector<int64_t>> shapes;
  int64_t count = 1;
  do {
    count *= shape.empty() ? 1 : shape.consume_back();
    if (count % 2 == 0 || shape.empty())
      shapes.emplace_back(shape).push_back((count + 1) / 2);
  } while (!shape.empty());
  return shapes;
}

static std::string formatShape(ArrayRef<int64_t> shape) {
  auto format = [](int64_t size) { return std::to_string(size); };
  return "[" + llvm::join(llvm::map_range(shape, format), ", ") + "]";
}

FailureOr<const Weights::File *> Weights::findFile(Location loc,
                                                   StringRef name) const {
  if (files.empty())
    return emitError(loc)
           << "the resource '" << name << "' has no bytes in the program; "
           << "give the safetensors file that has it with --weights=FILE";
  const File *found = nullptr;
  for (const File &file : files) {
    if (!file.tensors.contains(name.str()))
      continue;
    if (found)
      return emitError(loc) << "the tensor '" << name << "' is in both '"
                            << found->path << "' and '" << file.path << "'";
    found = &file;
  }
  if (found)
    return found;
  auto getPath = [](const File &file) { return file.path; };
  return emitError(loc) << "there is no tensor '" << name << "' in '"
                        << llvm::join(llvm::map_range(files, getPath), "' or '")
                        << "'";
}

LogicalResult Weights::check(Location loc,
                             DenseResourceElementsAttr resource) const {
  StringRef name = resource.getRawHandle().getKey();
  FailureOr<const File *> file = findFile(loc, name);
  if (failed(file))
    return failure();
  const safetensors::Tensor &tensor = (*file)->tensors.at(name.str());
  ShapedType type = resource.getType();
  SmallVector<std::string, 2> dtypes = getDtypes(type.getElementType());
  if (dtypes.empty() || !isa<TensorType>(type) || !type.hasStaticShape())
    return emitError(loc) << "a safetensors file cannot hold a " << type;

  auto refuse = [&] {
    return emitError(loc) << "the tensor '" << name << "' in '" << (*file)->path
                          << "' ";
  };
  if (!llvm::is_contained(dtypes, tensor.dtype))
    return refuse() << "is " << tensor.dtype << ", but " << type << " needs "
                    << llvm::join(dtypes, " or ");
  bool isPacked = isNibble(type.getElementType()) && tensor.dtype != "F4";
  SmallVector<SmallVector<int64_t>> shapes = {llvm::to_vector(type.getShape())};
  if (isPacked)
    shapes = getPackedShapes(type.getShape());
  if (llvm::is_contained(shapes, llvm::to_vector(tensor.shape)))
    return success();
  return refuse() << "has the shape " << formatShape(tensor.shape) << ", but "
                  << type << " needs "
                  << llvm::join(llvm::map_range(shapes, formatShape), " or ")
                  << (isPacked ? ", with two elements in each byte" : "");
}

FailureOr<Weights> Weights::open(ArrayRef<std::string> paths,
                                 Operation *program) {
  SmallVector<std::pair<Location, DenseResourceElementsAttr>> external;
  program->walk([&](Operation *op) {
    for (NamedAttribute named : op->getAttrDictionary())
      if (auto resource = dyn_cast<DenseResourceElementsAttr>(named.getValue());
          resource && !resource.getRawHandle().getBlob())
        external.emplace_back(op->getLoc(), resource);
  });

  Weights weights;
  for (const std::string &path : paths) {
    Result<safetensors::Tensors> tensors = safetensors::open(path);
    if (!tensors)
      return emitError(external.empty() ? UnknownLoc::get(program->getContext())
                                        : external.front().first,
                       tensors.error());
    weights.files.push_back({path, std::move(*tensors)});
  }
  for (auto [loc, resource] : external)
    if (failed(weights.check(loc, resource)))
      return failure();
  return weights;
}

/// Returns the first `count` halves of the bytes of `packed`, a byte for each.
static Contents spreadNibbles(const Contents &packed, uint64_t count) {
  return {count, [packed](uint64_t offset, std::span<std::byte> piece) {
            uint64_t skipped = offset % 2;
            std::vector<std::byte> pairs((skipped + piece.size() + 1) / 2);
            packed.read(offset / 2, pairs);
            for (auto [number, byte] : llvm::enumerate(piece)) {
              uint64_t half = skipped + number;
              byte = pairs[half / 2] >> (4 * (half % 2)) & std::byte(0xf);
            }
          }};
}

FailureOr<Contents>
Weights::getContents(Location loc, DenseResourceElementsAttr resource) const {
  StringRef name = resource.getRawHandle().getKey();
  FailureOr<const File *> file = findFile(loc, name);
  if (failed(file))
    return failure();
  const Contents &bytes = (*file)->tensors.at(name.str()).bytes;
  // 4-bit elements are packed in the file. If tospirv-pack-constants has made
  // words of them, the last word may need padding. If not, each takes a byte.
  ShapedType type = resource.getType();
  bool isSpread = isNibble(type.getElementType());
  uint64_t size = getStorageBytes(type);
  Contents padded = bytes.slice(0, size);
  return isSpread ? spreadNibbles(padded, size) : padded;
}
