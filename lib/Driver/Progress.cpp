//===- Progress.cpp - How far a compilation is ----------------------------===//

#include "Driver/Progress.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

using namespace mlir;
using namespace mlir::tospirv;

class Progress::Watcher final : public PassInstrumentation {
public:
  explicit Watcher(Progress &progress) : progress(progress) {}

  void runBeforePass(Pass *pass, Operation *op) override {
    std::scoped_lock lock(progress.mutex);
    if (progress.isCancelled)
      return signalPassFailure(pass);
    // The pass manager's adaptors have no argument.
    if (pass->getArgument().empty())
      return;
    progress.status.step = pass->getArgument();
    progress.status.kernels += pass->getArgument() == "tospirv-select-strategy";
  }

  void runAfterPass(Pass *pass, Operation *op) override {
    std::scoped_lock lock(progress.mutex);
    progress.status.translated += pass->getArgument() == "tospirv-translate";
    if (!op->getParentOp())
      progress.status.step = "validating and writing";
  }

private:
  Progress &progress;
};

void Progress::watch(PassManager &pm) {
  pm.addInstrumentation(std::make_unique<Watcher>(*this));
}

Progress::Status Progress::getStatus() const {
  std::scoped_lock lock(mutex);
  return status;
}

void Progress::cancel() {
  std::scoped_lock lock(mutex);
  isCancelled = true;
}
