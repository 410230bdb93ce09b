//===- SampledKernel.h - A kernel at some of its sizes ----------*- C++ -*-===//
//
// The cost model knows only kernels whose sizes are static. To judge one with
// dynamic sizes, it is asked about *samples*: combinations of sizes, such as
// (1, 512) or (7, 511). For each, a copy of the kernel is made static and gets
// its own strategy. The time of that copy is what a dynamic kernel should come
// close to.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SAMPLEDKERNEL_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SAMPLEDKERNEL_H

#include "Compiler/Strategy/DynamicSizes.h"
#include "Compiler/Strategy/Families.h"

namespace mlir::tospirv {

class SampledKernel {
public:
  /// A value for each dynamic size that the root's loops depend on.
  using Point = SmallVector<int64_t, 4>;

  struct Sample {
    Point point;
    /// How much it counts beside the others.
    double weight;
    /// The strategy and the time of the static kernel.
    Attribute strategy;
    double time;
  };

  /// Picks the samples. The root of `kernel` is a generic with `sizes`, and
  /// `likely` has a set for each of those, within which the samples stay.
  SampledKernel(KernelOp kernel, const TargetDescription &target,
                ArrayRef<DynamicSize> sizes, ArrayRef<SizeSet> likely);

  ArrayRef<Sample> getSamples() const { return samples; }
  /// Returns the length of a point. The root's loops depend on the first so
  /// many of the sizes.
  size_t getNumVarying() const { return numVarying; }
  /// Returns what every specialization assumes of each size.
  ArrayRef<SizeSet> getCommonSets() const { return common; }
  /// Returns what a size must be a multiple of for the widest accesses.
  int64_t getAlignment() const { return alignment; }

  /// Returns the strategy at `rank` for the static kernel of `sample`, or null
  /// if there are not so many.
  Attribute getStrategy(const Sample &sample, size_t rank);

  /// Whether the strategy of `candidate` suits a kernel that assumes its sets.
  /// Some strategies need a loop to be static.
  bool isValid(const Specialization &candidate);

  /// Returns how many times as long `candidate` takes for the sizes of `sample`
  /// as the static kernel does.
  double getSlowdown(const Specialization &candidate, const Sample &sample);

private:
  /// A copy of the kernel that assumes some sizes.
  struct Probe {
    OwningOpRef<ModuleOp> module;
    KernelRootOpInterface root;
    /// These are for `target` and `runningTarget`. Only a sample has the first.
    std::optional<Search> search, running;
    DenseMap<Attribute, double> times;
  };

  Probe &getProbe(ArrayRef<int64_t> point);
  int64_t fit(size_t size, int64_t wanted) const;
  Point fitAll(int64_t wanted) const;
  void addSample(const Point &point, double weight);
  void addCombinations(int64_t large);
  void addNeighbours(const Point &base, int64_t wanted, double weight);
  void addScattered();
  void pickSamples();

  double estimate(Attribute strategy, const Point &point);
  double getSurcharge(StrategyAttr strategy, const Workload &workload,
                      unsigned loop, const SizeSet &set) const;
  double estimate(const Specialization &candidate, const Point &point);

  KernelOp kernel;
  linalg::GenericOp root;
  const TargetDescription &target;
  /// The same, but with no cost for compiling. That cost decides the strategy
  /// of a small static kernel, but is no part of the time that it takes.
  TargetDescription runningTarget;
  ArrayRef<DynamicSize> sizes;
  ArrayRef<SizeSet> likely;
  size_t numVarying;
  SmallVector<SizeSet, 4> common;
  int64_t alignment = 1;
  /// The time of a launch that does nothing.
  double launch = 0;
  SmallVector<Sample, 0> samples;
  std::map<Point, Probe> probes;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SAMPLEDKERNEL_H
