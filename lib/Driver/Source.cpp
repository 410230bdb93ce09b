//===- Source.cpp - What comes before MLIR's parser -----------------------===//

#include "Driver/Source.h"

#include "Bundle/SingleFile.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;

/// MLIR's parser recurses at each bracket, and at each operator of an affine
/// expression, with no limit of its own. These keep it within the stack.
static constexpr int kMaxNesting = 100, kMaxOperators = 500;

/// Returns the first place where `text` exceeds one of those limits, and the
/// message for it. This runs before the parser, so it only scans characters: it
/// skips comments and strings, keeps a stack of the open brackets, and counts
/// what may be operators since the last separator.
static std::optional<std::pair<const char *, std::string>>
findExcessiveNesting(StringRef text) {
  std::string open;
  int operators = 0;
  while (!text.empty()) {
    if (text.consume_front("//")) {
      text = text.substr(text.find('\n'));
    } else if (text.consume_front("\"")) {
      // Weights are strings of many megabytes, so jump from quote to quote. One
      // that follows an odd number of backslashes is escaped.
      StringRef part;
      do
        std::tie(part, text) = text.split('"');
      while ((part.size() - part.rtrim('\\').size()) % 2 == 1);
    } else if (!text.consume_front("->") && !text.consume_front("<=")) {
      auto isAt = [&](StringRef some) { return some.contains(text.front()); };
      if (isAt("([{<"))
        open += text.front();
      if (open.size() > kMaxNesting)
        return {{text.data(),
                 llvm::formatv("brackets are nested more than {0} deep",
                               kMaxNesting)}};
      if ((isAt("+-*") || text.starts_with("mod") || text.starts_with("div")) &&
          ++operators > kMaxOperators)
        return {{text.data(),
                 llvm::formatv("an expression has more than {0} operators",
                               kMaxOperators)}};
      // A `>` closes only a `<`: in an integer set, it is a comparison.
      if (!open.empty() && (isAt(")]}") || (isAt(">") && open.back() == '<')))
        open.pop_back();
      if (isAt(",:={}"))
        operators = 0;
      text = text.drop_front();
    }
  }
  return std::nullopt;
}

std::unique_ptr<llvm::MemoryBuffer>
tospirv::prepareSource(std::unique_ptr<llvm::MemoryBuffer> source,
                       raw_ostream &errors) {
  if (isBytecode(*source))
    return source;
  StringRef text = source->getBuffer(), name = source->getBufferIdentifier();
  if (bundle::startsAsSingleFile(text)) {
    llvm::WithColor::error(errors)
        << "'" << name << "' looks like a bundle or weights, not MLIR; "
        << "tospirv-run takes a bundle by the name of its file\n";
    return nullptr;
  }
  bool hasByteOrderMark = text.consume_front("\xEF\xBB\xBF");
  if (auto fault = findExcessiveNesting(text)) {
    StringRef before = text.take_front(fault->first - text.begin());
    errors << name << ':' << before.count('\n') + 1 << ':'
           << before.size() - before.rfind('\n') << ": ";
    llvm::WithColor::error(errors) << fault->second << '\n';
    return nullptr;
  }
  return hasByteOrderMark ? llvm::MemoryBuffer::getMemBufferCopy(text, name)
                          : std::move(source);
}
