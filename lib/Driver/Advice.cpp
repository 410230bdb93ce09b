//===- Advice.cpp - Remedies that work in tospirv-compile -----------------===//

#include "Driver/Advice.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::tospirv;

Advice::Advice(MLIRContext &context, llvm::SourceMgr &sources)
    : sources(sources), handler(&context, [this](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
          edit(diagnostic);
        return failure(); // The next handler prints it.
      }) {}

/// Returns the dialect that `error` finds missing, or an empty string.
std::string Advice::findUnknownDialect(const Diagnostic &error) {
  std::string message = error.str();
  SmallVector<StringRef> groups;
  // For an op in its custom form, a type or an attribute, and bytecode.
  for (StringRef pattern :
       {"^Dialect `([^']+)' not found",
        "^`?[!#]\"([^\"]+)\"<.* created with unregistered dialect",
        "^dialect '([^']+)' is unknown"})
    if (llvm::Regex(pattern).match(message, &groups))
      return groups[1].str();

  // For an op in the generic form, the error only points behind its name.
  auto place = dyn_cast<FileLineColLoc>(error.getLocation());
  if (!place || !StringRef(message).contains("with an unregistered dialect"))
    return {};
  unsigned file = sources.getMainFileID();
  StringRef text = sources.getMemoryBuffer(file)->getBuffer();
  SMLoc end =
      sources.FindLocForLineAndColumn(file, place.getLine(), place.getColumn());
  StringRef before = text.take_front(end.getPointer() - text.begin());
  return before.rsplit('"').first.rsplit('"').second.split('.').first.str();
}

static StringRef getRemedy(StringRef dialect) {
  return llvm::StringSwitch<StringRef>(dialect)
      .Cases({"torch", "torch_c"},
             "have torch-mlir lower it to Linalg: export the model with "
             "output_type=\"linalg-on-tensors\"")
      .Cases({"stablehlo", "chlo"},
             "lower it to Linalg first, with `stablehlo-opt "
             "--chlo-legalize-to-stablehlo --stablehlo-legalize-to-linalg`")
      .Case("vhlo", "it is serialized StableHLO; read it with "
                    "`stablehlo-translate --deserialize`, and lower it with "
                    "`stablehlo-opt --stablehlo-legalize-to-linalg`")
      .Default("lower it to Linalg or to loops first, or load a plugin that "
               "has it with tospirv-compile's --load-dialect-plugin, which "
               "tospirv-run passes on through --compile-arg");
}

/// Returns the public function of `program` that has the op at `loc`, if there
/// are others that could be compiled without it.
static FunctionOpInterface findCulprit(ModuleOp program, Location loc) {
  auto functions = llvm::filter_to_vector(
      program.getOps<FunctionOpInterface>(),
      [](FunctionOpInterface function) { return function.isPublic(); });
  if (functions.size() < 2)
    return {};
  // An inlined op has the location of the call too, and a fused op several.
  DenseSet<Location> places;
  loc->walk([&](Location place) {
    if (!isa<UnknownLoc>(place))
      places.insert(place);
    return WalkResult::advance();
  });
  auto isAtPlace = [&](auto part) { return places.contains(part.getLoc()); };
  for (FunctionOpInterface function : functions) {
    bool isHere = llvm::any_of(function.getArguments(), isAtPlace);
    function.walk(
        [&](Operation *op) { isHere |= places.contains(op->getLoc()); });
    if (isHere)
      return function;
  }
  return {};
}

void Advice::edit(Diagnostic &error) {
  if (stage == Stage::Compiling) {
    if (auto culprit = findCulprit(program, error.getLocation()))
      error.attachNote() << "this is in the function '" << culprit.getName()
                         << "'; to use another without it, name that one with "
                            "--function=NAME";
    return;
  }
  if (std::string dialect = findUnknownDialect(error); !dialect.empty()) {
    error = Diagnostic(error.getLocation(), DiagnosticSeverity::Error);
    error << "the '" << Twine(dialect) << "' dialect is not supported; "
          << getRemedy(dialect);
    return;
  }
  // A version of MLIR does not sign its text, so any error that the parser or
  // an op's verifier finds may come from a change of syntax.
  if (stage == Stage::Verifying && !StringRef(error.str()).contains("' op "))
    return;
  Diagnostic &note = error.attachNote();
  note << "this tool reads MLIR " << LLVM_VERSION_MAJOR
       << "; if another version wrote the file, ";
  if (isBytecode(*sources.getMemoryBuffer(sources.getMainFileID())))
    note << "have that version's mlir-opt print it as text, or ";
  else
    note << "edit it to this version's syntax, or ";
  note << "export it again from a front end that is built on MLIR "
       << LLVM_VERSION_MAJOR;
}
