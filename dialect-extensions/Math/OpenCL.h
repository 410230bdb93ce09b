//===- OpenCL.h - Math in an OpenCL kernel ----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MATH_OPENCL_H
#define CONVERTTOSPIRV_MATH_OPENCL_H

#include "ConvertToSPIRV/SPIRVExpr.h"

namespace mlir::tospirv {

/// Returns the formula that the `math` op called `name` has in an OpenCL
/// kernel, or null if that is the formula that it has in a shader.
Formula getOpenCLFormula(StringRef name);

/// Adds the Convert patterns that restate instructions of GLSL.std.450, which
/// only a shader may use, for an OpenCL kernel.
void populateGLSLToOpenCLPatterns(const TypeConverter &converter,
                                  RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MATH_OPENCL_H
