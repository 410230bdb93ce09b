//===- SourceNames.cpp - Keep the names of SSA values ---------------------===//

#include "Driver/SourceNames.h"

#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace mlir;

static bool isNameCharacter(char character) {
  return llvm::isAlnum(character) || StringRef("$._-").contains(character);
}

/// Returns the text of the main buffer before `loc` and from it on, or two
/// empty strings if `loc` is not a place in it.
static std::pair<StringRef, StringRef> splitAt(Location loc,
                                               llvm::SourceMgr &sources) {
  const llvm::MemoryBuffer *file =
      sources.getMemoryBuffer(sources.getMainFileID());
  auto place = dyn_cast<FileLineColLoc>(loc);
  if (!place || place.getFilename() != file->getBufferIdentifier())
    return {};
  SMLoc found = sources.FindLocForLineAndColumn(
      sources.getMainFileID(), place.getLine(), place.getColumn());
  if (!found.isValid())
    return {};
  size_t offset = found.getPointer() - file->getBufferStart();
  return {file->getBuffer().take_front(offset),
          file->getBuffer().substr(offset)};
}

static Location addName(Location loc, StringRef name) {
  if (name.empty() || llvm::isDigit(name.front()))
    return loc;
  return NameLoc::get(StringAttr::get(loc.getContext(), name), loc);
}

void tospirv::nameValuesAsInSource(Operation *root, llvm::SourceMgr &sources) {
  root->walk([&](Operation *op) {
    // The location of a block argument is that of its `%`.
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          if (StringRef text = splitAt(argument.getLoc(), sources).second;
              text.consume_front("%"))
            argument.setLoc(
                addName(argument.getLoc(), text.take_while(isNameCharacter)));

    // That of an op is where its own name starts, after the `%name =`.
    StringRef before = splitAt(op->getLoc(), sources).first.rtrim();
    if (op->getNumResults() != 1 || !before.consume_back("="))
      return;
    before = before.rtrim();
    StringRef name = before.substr(before.rfind('%')).substr(1);
    if (llvm::all_of(name, isNameCharacter))
      op->setLoc(addName(op->getLoc(), name));
  });
}

namespace {
struct SourceNamer final : PassInstrumentation {
  explicit SourceNamer(llvm::MemoryBufferRef file) : file(file) {}

  void runBeforePass(Pass *, Operation *op) override {
    std::call_once(named, [&] {
      llvm::SourceMgr sources;
      sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(file), {});
      tospirv::nameValuesAsInSource(op, sources);
    });
  }

  llvm::MemoryBufferRef file;
  std::once_flag named;
};
} // namespace

void tospirv::nameValuesBeforePasses(PassManager &pm,
                                     llvm::MemoryBufferRef file) {
  pm.addInstrumentation(std::make_unique<SourceNamer>(file));
}
