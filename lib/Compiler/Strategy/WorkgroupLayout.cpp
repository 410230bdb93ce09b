//===- WorkgroupLayout.cpp - What a workgroup exchanges, and where --------===//

#include "Compiler/Strategy/WorkgroupLayout.h"

using namespace mlir;
using namespace mlir::tospirv;

int64_t tospirv::getShuffleWidth(const TargetDescription &target, int64_t size,
                                 int64_t chosen) {
  int64_t width = chosen != 0 ? chosen : target.getDefaultSubgroupSize();
  bool isUsable = width > 1 && target.allowsSubgroups(width, size) &&
                  target.hasCapability("GroupNonUniformShuffle");
  return isUsable ? width : 0;
}

Type tospirv::getWordType(Type type) {
  return type.isIntOrFloat() && type.getIntOrFloatBitWidth() < 32
             ? IntegerType::get(type.getContext(), 32)
             : type;
}
