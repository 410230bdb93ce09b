//===- Attributes.cpp - The attributes of the tospirv dialect -------------===//

#include "Bundle/TargetDescription.h"
#include "Compiler/IR/AttentionOps.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/IR/ScanOps.h"
#include "Compiler/IR/ScatterOps.h"
#include "Compiler/IR/SortOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace json = llvm::json;

namespace mlir::tospirv {
// The uniquer compares whole keys, so a hash may leave fields out.
static llvm::hash_code hash_value(const TargetDescription &target) {
  return llvm::hash_value(target.name);
}
static llvm::hash_code hash_value(const ABIPolicy &policy) {
  return llvm::hash_combine(policy.hasFallbacks, policy.clampsAccesses);
}
} // namespace mlir::tospirv

#define GET_ATTRDEF_CLASSES
#include "Compiler/IR/Attributes.cpp.inc"

void ToSPIRVDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Compiler/IR/Attributes.cpp.inc"
      >();
}

int64_t StrategyAttr::getWorkgroupSize() const {
  int64_t size = getReducers();
  for (AxisAttr axis : getAxes())
    size *= axis.getInvocations();
  return size;
}

//===----------------------------------------------------------------------===//
// TargetAttr
//===----------------------------------------------------------------------===//

// The reader of target files already names and checks every field of a target.
// To avoid a second list of them, the attribute is parsed as a dictionary that
// is handed to that reader as JSON, and printed by the reverse route.

static json::Value toJSON(Attribute attr) {
  return TypeSwitch<Attribute, json::Value>(attr)
      .Case([](BoolAttr flag) { return flag.getValue(); })
      .Case([](IntegerAttr number) { return number.getValue().trySExtValue(); })
      .Case([](FloatAttr number) -> json::Value {
        if (!number.getValue().isFinite())
          return nullptr;
        return number.getValueAsDouble();
      })
      .Case([](StringAttr text) { return json::fixUTF8(text.getValue()); })
      .Case([](ArrayAttr list) {
        return json::Array(llvm::map_range(
            list, [](Attribute entry) { return toJSON(entry); }));
      })
      .Case([](DictionaryAttr fields) {
        json::Object object;
        for (NamedAttribute field : fields)
          object[json::fixUTF8(field.getName())] = toJSON(field.getValue());
        return object;
      })
      .Default([](Attribute) { return nullptr; });
}

static void printJSON(AsmPrinter &printer, const json::Value &value,
                      MLIRContext *context) {
  if (const json::Object *object = value.getAsObject()) {
    printer << '{';
    llvm::interleaveComma(json::sortedElements(*object), printer,
                          [&](const auto *field) {
                            printer.printKeywordOrString(field->first);
                            printer << " = ";
                            printJSON(printer, field->second, context);
                          });
    printer << '}';
  } else if (const json::Array *array = value.getAsArray()) {
    printer << '[';
    llvm::interleaveComma(*array, printer, [&](const json::Value &entry) {
      printJSON(printer, entry, context);
    });
    printer << ']';
  } else if (std::optional<StringRef> text = value.getAsString()) {
    printer.printString(*text);
  } else if (std::optional<int64_t> integer = value.getAsInteger()) {
    printer << *integer;
  } else if (std::optional<double> number = value.getAsNumber()) {
    printer << Builder(context).getF64FloatAttr(*number);
  } else {
    printer.getStream() << value;
  }
}

Attribute TargetAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  DictionaryAttr fields;
  unsigned indexBitwidth = 0;
  if (parser.parseLess() || parser.parseAttribute(fields) ||
      parser.parseComma() || parser.parseKeyword("index_bitwidth") ||
      parser.parseEqual() || parser.parseInteger(indexBitwidth))
    return {};
  ABIPolicy policy;
  while (succeeded(parser.parseOptionalComma())) {
    if (succeeded(parser.parseOptionalKeyword("fallbacks")))
      policy.hasFallbacks = true;
    else if (succeeded(parser.parseKeyword("clamps", " or 'fallbacks'")))
      policy.clampsAccesses = true;
    else
      return {};
  }
  if (parser.parseGreater())
    return {};

  std::string text;
  llvm::raw_string_ostream(text) << toJSON(fields);
  Result<TargetDescription> description = parseTarget(text);
  if (!description) {
    parser.emitError(loc, description.error());
    return {};
  }
  return parser.getChecked<TargetAttr>(loc, parser.getContext(), *description,
                                       indexBitwidth, policy);
}

void TargetAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printJSON(printer, llvm::cantFail(json::parse(printTarget(getDescription()))),
            getContext());
  printer << ", index_bitwidth = " << getIndexBitwidth();
  if (getPolicy().hasFallbacks)
    printer << ", fallbacks";
  if (getPolicy().clampsAccesses)
    printer << ", clamps";
  printer << '>';
}

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 TargetDescription description,
                                 unsigned indexBitwidth, ABIPolicy) {
  if (std::optional<std::string> problem = findCostProblem(description))
    return emitError() << *problem;
  if (indexBitwidth != kKernelIndexBitwidth)
    return emitError() << "an index in a kernel must have "
                       << kKernelIndexBitwidth << " bits";
  return success();
}

TargetAttr tospirv::getTargetAttr(Operation *op) {
  for (Operation *around = op; around; around = around->getParentOp())
    if (auto target = around->getAttrOfType<TargetAttr>(TargetAttr::kAttrName))
      return target;
  return TargetAttr::get(op->getContext(), TargetDescription(),
                         kKernelIndexBitwidth,
                         {.hasFallbacks = true, .clampsAccesses = true});
}

const TargetDescription &tospirv::getTarget(Operation *op) {
  return getTargetAttr(op).getDescription();
}
