//===- Epilogue.cpp - From the results of a tile to its stores ------------===//

#include "Compiler/Emit/Skeletons/Epilogue.h"

#include "Compiler/Analysis/RowTracker.h"
#include "Compiler/Emit/Skeletons/PendingStores.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/EpilogueSize.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"

#include <map>
#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

Indices tospirv::mergeLoops(linalg::GenericOp root, ArrayRef<Index> row,
                            ArrayRef<Index> iteration) {
  return llvm::map_to_vector<4>(
      root.getIteratorTypesArray(), [&](utils::IteratorType iterator) {
        return (linalg::isParallelIterator(iterator) ? row : iteration)
            .consume_front();
      });
}

Indices tospirv::getResultIndices(IndexBuilder &math, OpResult result,
                                  ArrayRef<Index> row) {
  auto root = cast<linalg::GenericOp>(result.getOwner());
  return math.apply(
      root.getIndexingMapMatchingResult(result),
      mergeLoops(root, row, Indices(root.getNumReductionLoops())));
}

static int64_t countCopies(linalg::GenericOp root, int64_t numRows) {
  return countEpilogueCopies(countEpilogueOps(root, getTarget(root)), numRows);
}

bool Epilogue::isLoop(linalg::GenericOp root, int64_t numRows) {
  return hasOnlyEpilogue(root) && countCopies(root, numRows) < numRows;
}

void Epilogue::emitCopies(ArrayRef<ResultPlace> places,
                          ArrayRef<Value> results) {
  PendingStores pending(elements);
  for (const ResultPlace &place : places) {
    for (OpResult result : root->getResults())
      elements.bind(result, getResultIndices(math, result, place.indices),
                    results.consume_front());

    // A reshape gives the row other coordinates, which its consumers use.
    RowTracker tracker(root);
    DenseMap<Operation *, Indices> coordinates = {{root, place.indices}};
    auto getIndices = [&](Value tensor) {
      const RowTracker::RowMap &rowMap = *tracker.lookup(tensor);
      Indices indices(cast<ShapedType>(tensor.getType()).getRank());
      for (auto [position, index] :
           llvm::zip_equal(rowMap.positions, coordinates[rowMap.numbering]))
        indices[position] = index;
      return indices;
    };
    for (Operation *op = root->getNextNode(); op; op = op->getNextNode()) {
      if (auto store =
              dyn_cast<bufferization::MaterializeInDestinationOp>(op)) {
        Indices indices = getIndices(store.getSource());
        pending.add(elements.emit(store.getSource(), indices), store.getDest(),
                    indices, place.isOwned);
      } else if (std::optional<RowTracker::RowMap> rowMap = tracker.place(op)) {
        tracker.track(op, *rowMap);
        if (!isTensorReshape(op))
          continue;
        Value source = op->getOperand(0), result = op->getResult(0);
        Indices indices = getIndices(source);
        coordinates[op] = math.reshape(indices, elements.getSizes(source),
                                       elements.getSizes(result));
        elements.bind(result, coordinates[op], elements.emit(source, indices));
      }
    }
  }
  pending.flush();
}

/// Builds `choices[counter - first]`.
Value Epilogue::pick(const Index &counter, ArrayRef<Value> choices,
                     int64_t first) {
  if (llvm::all_equal(choices))
    return choices.front();
  int64_t half = std::ssize(choices) / 2;
  Value low = pick(counter, choices.take_front(half), first);
  Value high = pick(counter, choices.drop_front(half), first + half);
  return arith::SelectOp::create(math.getBuilder(), math.getLoc(),
                                 math.isBelow(counter, first + half), low,
                                 high);
}

/// Returns `choices[counter]`, all of which are below `limit`. A factor that
/// they have in common stays visible, since merging accesses depends on it.
Index Epilogue::pick(const Index &counter, ArrayRef<Index> choices,
                     const Index &limit) {
  if (llvm::all_equal(choices))
    return choices.front();
  int64_t common = 0;
  for (const Index &choice : choices) {
    common = std::gcd(common, choice.constant);
    for (int64_t factor : llvm::make_second_range(choice.terms))
      common = std::gcd(common, factor);
  }
  Values quotients = llvm::map_to_vector(choices, [&](const Index &choice) {
    return math.materialize(math.div(choice, common));
  });
  return math.addVariable(pick(counter, quotients),
                          math.ceilDiv(limit, common)) *
         common;
}

/// `getPlaces` takes the loop's counter and the number of rows in an iteration.
/// If the epilogue is short, there is only one iteration, and so no loop.
void Epilogue::emitLoop(
    ArrayRef<Value> results,
    function_ref<SmallVector<ResultPlace, 0>(const Index &, int64_t)>
        getPlaces) {
  int64_t numRows = std::ssize(results) / root->getNumResults();
  int64_t copies = countCopies(root, numRows);
  int64_t step = copies * root->getNumResults();
  Values none;
  emitFor(math, 0, numRows / copies, 1, none,
          [&](const Index &counter, Values &) {
            Values picked;
            for (int64_t first : llvm::seq(step)) {
              Values choices;
              for (int64_t at = first; at < std::ssize(results); at += step)
                choices.push_back(results[at]);
              picked.push_back(pick(counter, choices));
            }
            emitCopies(getPlaces(counter, copies), picked);
          });
}

void Epilogue::emit(ArrayRef<Value> results,
                    function_ref<ResultPlace(const Index &)> getPlace) {
  emitLoop(results, [&](const Index &counter, int64_t copies) {
    SmallVector<ResultPlace, 0> places;
    for (int64_t copy : llvm::seq(copies))
      places.push_back(getPlace(counter * copies + copy));
    return places;
  });
}

void Epilogue::emitBound(ArrayRef<ResultPlace> places) {
  Values results;
  for (const ResultPlace &place : places)
    for (OpResult result : root->getResults())
      results.push_back(
          elements.emit(result, getResultIndices(math, result, place.indices)));
  SmallVector<unsigned> loops;
  root.getParallelDims(loops);
  Indices sizes = elements.getLoopSizes(root);
  OpBuilder &builder = math.getBuilder();
  Value always = buildInteger(builder, math.getLoc(), builder.getI1Type(), 1);

  // The places are a list too, so they are picked as the results are.
  emitLoop(results, [&](const Index &counter, int64_t copies) {
    SmallVector<ResultPlace, 0> picked(copies);
    std::map<SmallVector<const void *>, Value> conditions;
    for (auto [copy, own] : llvm::enumerate(picked)) {
      Values owned;
      SmallVector<Indices, 0> choices(loops.size()), distances(loops.size());
      for (size_t row = copy; row < places.size(); row += copies) {
        owned.push_back(places[row].isOwned ? places[row].isOwned : always);
        for (auto [position, index] : llvm::enumerate(places[row].indices)) {
          choices[position].push_back(index);
          distances[position].push_back(index -
                                        places[row - copy].indices[position]);
        }
      }
      // Rows that are neighbours in every iteration must be seen to be, and
      // must have the same condition, or their stores would not be merged.
      for (auto [position, loop] : llvm::enumerate(loops))
        own.indices.push_back(
            copy > 0 && llvm::all_equal(distances[position])
                ? picked[0].indices[position] + distances[position].front()
                : pick(counter, choices[position], sizes[loop]));
      Value &condition = conditions[llvm::map_to_vector(
          owned, [](Value value) -> const void * {
            return value.getAsOpaquePointer();
          })];
      if (!condition)
        condition = pick(counter, owned);
      own.isOwned = condition == always ? Value() : condition;
    }
    return picked;
  });
}
