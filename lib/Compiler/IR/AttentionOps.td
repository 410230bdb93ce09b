//===- AttentionOps.td - Attention -------------------------*- tablegen -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_ATTENTIONOPS_TD
#define CONVERTTOSPIRV_LIB_COMPILER_IR_ATTENTIONOPS_TD

include "Compiler/IR/Base.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def ToSPIRV_AttentionStrategyAttr
    : ToSPIRV_Attr<"AttentionStrategy", "attention"> {
  let summary = "How attention is spread over a device";
  let description = [{
    A *team* of `lanes` neighbouring invocations computes `rows` queries that
    have the same keys. Each lane holds a share of their elements. The team goes
    through the keys `keys` at a time. A workgroup has `row_teams` teams with
    different rows, for each of `part_teams` parts of the keys. With
    `shares_loads`, the lanes of a subgroup each load a share of a key, and pass
    it on by shuffles.
  }];
  let parameters = (ins
    "int64_t":$rows,
    "int64_t":$keys,
    DefaultValuedParameter<"int64_t", "1">:$lanes,
    DefaultValuedParameter<"int64_t", "1">:$row_teams,
    DefaultValuedParameter<"int64_t", "1">:$part_teams,
    DefaultValuedParameter<"bool", "false">:$shares_loads);
  let extraClassDeclaration = [{
    int64_t getWorkgroupSize() const {
      return getLanes() * getRowTeams() * getPartTeams();
    }
  }];
}

def ToSPIRV_AttentionTensor : RankedTensorOf<[F32, F16, BF16]>;

def ToSPIRV_AttentionOp : ToSPIRV_Op<"attention", [
    AttrSizedOperandSegments, RecursiveMemoryEffects, SingleBlock,
    ToSPIRV_Public]> {
  let summary = "Averages values, weighted by a softmax of query times key";
  let description = [{
    Computes `softmax(score(query x transpose(key))) x value` in f32, without
    storing the scores. All operands have one rank. Their last two dimensions are
    as follows, and the others are *batch* dimensions.

    | `query` | `key` | `value` | Each mask | Result |
    | --- | --- | --- | --- | --- |
    | Q x D | K x D | K x E | Q x K | Q x E |

    A batch dimension of `key` or `value`, and any dimension of a mask, may have
    the static size 1, and is then broadcast.

    The region gives each score. It takes the product of a query and a key, their
    positions, and an element of each mask:

    ```mlir
    %result = tospirv.attention %q, %k, %v
        : tensor<8x?x64xf32>, tensor<8x?x64xf32>, tensor<8x?x64xf32>
        -> tensor<8x?x64xf32> {
    ^bb0(%product: f32, %query: i32, %key: i32):
      %scaled = arith.mulf %product, %scale : f32
      %is_past = arith.cmpi sle, %key, %query : i32
      %score = arith.select %is_past, %scaled, %minus_infinity : f32
      tospirv.yield %score : f32
    }
    ```

    If all scores of a query are minus infinity, its weights are NaN, or 0 if the
    op is `safe`.

    The rest is set by `tospirv-plan-attention`, and is not for programs:

    - `few_rows` says that few queries have the same keys.
    - `bound` is at least the magnitude of each key's and value's elements, and
      is NaN if one of them is. It lets the kernel skip masked keys.
    - `parts` cuts the keys into that many parts. The result is then
      Q x parts x (E + 4): for each part, the weighted sum of its values, its
      greatest score, the sum of its weights, and padding for alignment.
  }];
  let arguments = (ins
    ToSPIRV_AttentionTensor:$query,
    ToSPIRV_AttentionTensor:$key,
    ToSPIRV_AttentionTensor:$value,
    Variadic<RankedTensorOf<[AnySignlessInteger, AnyFloat]>>:$masks,
    Optional<0DTensorOf<[F32]>>:$bound,
    UnitAttr:$safe,
    UnitAttr:$few_rows,
    OptionalAttr<ConfinedAttr<I32Attr, [IntPositive]>>:$parts);
  let results = (outs ToSPIRV_AttentionTensor:$result);
  let regions = (region SizedRegion<1>:$score);
  let assemblyFormat = [{
    (`safe` $safe^)? $query `,` $key `,` $value
    (`masks` `(` $masks^ `:` type($masks) `)`)?
    (`bound` `(` $bound^ `:` type($bound) `)`)? attr-dict
    `:` type($query) `,` type($key) `,` type($value) `->` type($result) $score
  }];
  let builders = [
    // `buildScore` gets the arguments of the region, and returns the score.
    OpBuilder<(ins "::mlir::Type":$resultType, "::mlir::Value":$query,
                   "::mlir::Value":$key, "::mlir::Value":$value,
                   "::mlir::ValueRange":$masks, "bool":$safe,
                   "::llvm::function_ref<::mlir::Value(::mlir::OpBuilder &, "
                   "::mlir::ValueRange)>":$buildScore)>
  ];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /// The numbers of the region's arguments.
    enum Argument : uint8_t { kProduct, kQuery, kKey, kFirstMask };

    /// The greatest D and E for which there is a kernel. An invocation may have
    /// to hold a whole query and a whole result.
    static constexpr int64_t kMaxHeadSize = 256;
    static bool isHeadSize(int64_t size) {
      return size >= 1 && size <= kMaxHeadSize;
    }

    /// The columns that the result of a part has beyond E.
    static constexpr int64_t kPartColumns = 4;

    /// Returns the number of batch dimensions.
    unsigned getBatchRank() { return getQuery().getType().getRank() - 2; }
    /// Return D, K and E, which may be dynamic.
    int64_t getKeySize() { return getQuery().getType().getShape().back(); }
    int64_t getNumKeys() { return getKey().getType().getShape()[getBatchRank()]; }
    int64_t getValueSize() { return getValue().getType().getShape().back(); }

    /// Whether all queries along `dim`, which is a batch dimension or Q, have
    /// the same keys and values. Those dimensions make up the *rows*.
    bool isRowDim(unsigned dim);

    /// Returns the op's sizes, with a guess for each that is dynamic.
    AttentionSizes getLikelySizes(bool hasFewRows);

    /// Builds the factor that makes a row's weights add up to 1, from their sum.
    ::mlir::Value buildNormalizer(::mlir::OpBuilder &builder,
                                  ::mlir::Value total);
  }];
}

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_ATTENTIONOPS_TD
