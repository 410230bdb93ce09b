//===- Attributes.td - All attributes of the dialect -------*- tablegen -*-===//
//
// An attribute is declared beside the ops that use it. The dialect has one
// parser for all of them, so their definitions are generated together.
//
//===----------------------------------------------------------------------===//

include "Compiler/IR/AttentionOps.td"
include "Compiler/IR/Dialect.td"
include "Compiler/IR/ScanOps.td"
include "Compiler/IR/ScatterOps.td"
include "Compiler/IR/SortOps.td"
