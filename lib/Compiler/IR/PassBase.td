//===- PassBase.td - The base of the compiler's passes -----*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_PASSBASE_TD
#define CONVERTTOSPIRV_LIB_COMPILER_IR_PASSBASE_TD

include "mlir/Pass/PassBase.td"

// A pass that may create ops of any dialect that a program in normal form has.
class CompilerPass<string name, string anchor> : Pass<name, anchor> {
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect",
    "bufferization::BufferizationDialect", "cf::ControlFlowDialect",
    "func::FuncDialect", "gpu::GPUDialect", "linalg::LinalgDialect",
    "math::MathDialect", "memref::MemRefDialect", "scf::SCFDialect",
    "tensor::TensorDialect", "tospirv::ToSPIRVDialect", "vector::VectorDialect"
  ];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_PASSBASE_TD
