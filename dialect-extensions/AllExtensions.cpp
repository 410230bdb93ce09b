//===- AllExtensions.cpp - Every dialect extension ------------------------===//

#include "ConvertToSPIRV/AllExtensions.h"

#include "ConvertToSPIRV/Affine/AffineToSPIRV.h"
#include "ConvertToSPIRV/Arith/ArithToSPIRV.h"
#include "ConvertToSPIRV/Bufferization/BufferizationToSPIRV.h"
#include "ConvertToSPIRV/Complex/ComplexToSPIRV.h"
#include "ConvertToSPIRV/ControlFlow/ControlFlowToSPIRV.h"
#include "ConvertToSPIRV/Func/FuncToSPIRV.h"
#include "ConvertToSPIRV/GPU/GPUToSPIRV.h"
#include "ConvertToSPIRV/Index/IndexToSPIRV.h"
#include "ConvertToSPIRV/Linalg/LinalgToSPIRV.h"
#include "ConvertToSPIRV/Math/MathToSPIRV.h"
#include "ConvertToSPIRV/MemRef/MemRefToSPIRV.h"
#include "ConvertToSPIRV/SCF/SCFToSPIRV.h"
#include "ConvertToSPIRV/Tensor/TensorToSPIRV.h"
#include "ConvertToSPIRV/UB/UBToSPIRV.h"
#include "ConvertToSPIRV/Vector/VectorToSPIRV.h"

void mlir::tospirv::registerAllExtensions(DialectRegistry &registry) {
  registerConvertAffineToSPIRVInterface(registry);
  arith::registerConvertArithToSPIRVInterface(registry);
  registerConvertBufferizationToSPIRVInterface(registry);
  registerConvertComplexToSPIRVInterface(registry);
  cf::registerConvertControlFlowToSPIRVInterface(registry);
  registerConvertFuncToSPIRVInterface(registry);
  registerConvertGPUToSPIRVInterface(registry);
  index::registerConvertIndexToSPIRVInterface(registry);
  registerConvertLinalgToSPIRVInterface(registry);
  registerConvertMathToSPIRVInterface(registry);
  registerConvertMemRefToSPIRVInterface(registry);
  registerConvertSCFToSPIRVInterface(registry);
  registerConvertTensorToSPIRVInterface(registry);
  ub::registerConvertUBToSPIRVInterface(registry);
  registerConvertVectorToSPIRVInterface(registry);
}
