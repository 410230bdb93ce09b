//===- CostModel.cpp - How long a kernel would take -----------------------===//

#include "Compiler/Strategy/CostModel.h"

#include <algorithm>
#include <cmath>

using namespace mlir;
using namespace mlir::tospirv;

/// Code that runs once for each tile is not repeated as a loop's body is, so it
/// may be this many times longer before it counts as too long.
static constexpr double kOnceSizeAllowance = 3;

static double countSubgroupsInWorkgroup(const Usage &usage,
                                        const Machine &machine) {
  return std::ceil(double(usage.workgroupSize) / double(machine.lanes));
}

double tospirv::countLiveRegisters(const Usage &usage, const Machine &machine) {
  // Where loads are waited for, the driver issues all those of a step before it
  // uses any. A CPU loads each value where it needs it, and looks ahead itself.
  if (machine.latency == 0)
    return double(machine.baseRegisters) +
           (usage.steps > 1 ? usage.carriedRegisters : 0);
  return double(machine.baseRegisters) + usage.carriedRegisters +
         std::max(usage.step.loadedRegisters, usage.once.loadedRegisters);
}

double tospirv::countResidentWorkgroups(const Usage &usage,
                                        const Machine &machine) {
  double resident = double(machine.unitWorkgroups);
  auto limit = [&](int64_t available, double needed) {
    if (available > 0 && needed > 0)
      resident = std::min(resident, std::floor(double(available) / needed));
  };
  double lanes =
      countSubgroupsInWorkgroup(usage, machine) * double(machine.lanes);
  limit(machine.unitInvocations, lanes);
  limit(machine.unitRegisters, lanes * countLiveRegisters(usage, machine));
  limit(machine.unitMemory, double(usage.workgroupMemory));
  return std::max(resident, 1.0);
}

/// Returns the share of the device that is at work while the kernel runs.
static double getBusyShare(const Usage &usage, double resident,
                           const Machine &machine) {
  double perUnit = usage.workgroups / double(machine.units);
  // The kernel lasts as long as the unit with the most workgroups. If the
  // number of units is a guess, that shows only where some get none.
  double most =
      machine.knowsUnits ? std::ceil(perUnit) : std::max(perUnit, 1.0);
  double lanes = std::min(most, resident) *
                 countSubgroupsInWorkgroup(usage, machine) *
                 double(machine.lanes);
  return perUnit / most *
         std::min(1.0, lanes / double(machine.busyInvocations));
}

static double getWaitingTime(const Work &work, const Machine &machine) {
  return work.waits * machine.latency + work.barriers * machine.barrier;
}

double tospirv::estimateTime(const Usage &usage, const Machine &machine) {
  const Work &step = usage.step, &once = usage.once;
  double spilled = std::max(0.0, countLiveRegisters(usage, machine) -
                                     double(machine.registers));
  double overhead =
      (usage.steps > 1 ? machine.loopIteration : 0) + spilled * machine.spill;
  double subgroups =
      usage.workgroups * countSubgroupsInWorkgroup(usage, machine);
  double perSubgroup = usage.steps * (step.time + overhead) + once.time;
  double issuing =
      subgroups * perSubgroup + usage.workgroups * machine.workgroupStart;
  double excess = std::max(step.size, once.size / kOnceSizeAllowance) /
                  double(machine.maxBodySize);

  // The workgroups that a unit holds at once all wait at the same time. A step
  // that is only partly needed waits as long as any other.
  double resident = countResidentWorkgroups(usage, machine);
  double waiting =
      std::max(usage.workgroups / resident, double(machine.units)) *
      (std::ceil(usage.steps) * getWaitingTime(step, machine) +
       getWaitingTime(once, machine));
  // Towards the end, a unit has too few subgroups left to be busy. The longer
  // each of them runs, the longer that lasts.
  double ending = machine.tail * perSubgroup * double(machine.units) *
                  double(machine.busyInvocations) / double(machine.lanes);

  return issuing / getBusyShare(usage, resident, machine) *
             std::max(1.0, excess) +
         waiting + ending + (step.size + once.size) * machine.compilation;
}
