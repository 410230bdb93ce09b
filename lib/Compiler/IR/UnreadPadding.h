//===- UnreadPadding.h - Pads whose values do not matter --------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_UNREADPADDING_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_UNREADPADDING_H

#include "llvm/ADT/StringRef.h"

namespace mlir::tospirv {

/// A unit attribute of a `tensor.pad`. It promises that the users ignore the
/// values of the padding, and that the result is empty if the source is. The
/// padding may then repeat an element of the source, which takes no branch.
constexpr llvm::StringLiteral kUnreadPaddingAttrName = "tospirv.unread_padding";

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_UNREADPADDING_H
