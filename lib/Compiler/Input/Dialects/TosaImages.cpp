//===- TosaImages.cpp - TOSA's ops on images of any size ------------------===//
//
// Upstream lowers several of TOSA's image ops only if the height and the width
// are static. The lowerings here follow the TOSA specification, for static and
// dynamic sizes alike. An image is laid out as [batch, height, width, channel].
//
// TOSA requires that a stride divide the distance that a window travels. Where
// a dynamic size breaks that rule, the rest of the image is left out, as other
// frameworks do.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Dialects/TosaImages.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "ConvertToSPIRV/Expr.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

namespace {
/// How the window of a pooling or a convolution moves along one axis of an
/// image. `size` includes the gaps that dilation leaves.
struct Window {
  int64_t size, stride, padBefore, padAfter;
};

/// How a resize maps one axis: the result's position `i` lies at
/// `(i * denominator + offset) / numerator` in the image.
struct Scale {
  int64_t numerator, denominator, offset, border;
};

/// A position between the pixels `before` and `after`. `fraction` is its
/// distance from `before`, in units of `1 / Scale::numerator`.
struct Sample {
  Value before, after;
  Expr fraction;
};

/// Builds the replacement of one op, whose first operand is the image.
class ImageLowering {
public:
  explicit ImageLowering(Operation *op)
      : op(op), image(op->getOperand(0)), builder(op), loc(op->getLoc()),
        math(builder, loc),
        imageSizes(math.get(tensor::getMixedSizes(builder, loc, image))),
        resultType(cast<RankedTensorType>(op->getResultTypes().front())) {}

  /// Returns the sizes that result from sliding `windows` over the image, one
  /// for each spatial axis. Asserts that they fit, and agree with the result's
  /// type.
  SmallVector<Value> slide(ArrayRef<Window> windows);

  Value lower(tosa::AvgPool2dOp pool);
  Value lower(tosa::ResizeOp resize);
  Value lower(tosa::TileOp tile);
  Value lower(tosa::TransposeConv2DOp conv);

private:
  using ElementFn = function_ref<Value(ArrayRef<Expr> position, ValueRange)>;

  void require(Predicate predicate, Value lhs, Value rhs, const Twine &problem);
  void requireLargeEnough(size_t dim, Value travel);
  void requireResultSizes(ValueRange sizes);
  Value buildTensor(RankedTensorType type, ValueRange sizes, ValueRange inputs,
                    ElementFn element);
  Expr extract(Value tensor, ArrayRef<Expr> position);
  Value getScalar(Value tensor);
  Value buildPhaseWeights(tosa::TransposeConv2DOp conv, ArrayRef<int64_t> taps);

  Operation *op;
  Value image;
  OpBuilder builder;
  Location loc;
  IndexArithmetic math;
  SmallVector<Value> imageSizes;
  RankedTensorType resultType;
};
} // namespace

//===----------------------------------------------------------------------===//
// Sizes and tensors
//===----------------------------------------------------------------------===//

void ImageLowering::require(Predicate predicate, Value lhs, Value rhs,
                            const Twine &problem) {
  buildCheck(builder, op,
             builder.createOrFold<arith::CmpIOp>(loc, predicate, lhs, rhs),
             problem);
}

/// Asserts that the result has at least one position in `dim`. `travel` is the
/// distance from its first position to its last, so it must not be negative.
void ImageLowering::requireLargeEnough(size_t dim, Value travel) {
  require(Predicate::sgt, imageSizes[dim], math.constant(0),
          "the image is empty in dimension " + Twine(dim));
  require(Predicate::sge, travel, math.constant(0),
          "the image is too small in dimension " + Twine(dim));
}

void ImageLowering::requireResultSizes(ValueRange sizes) {
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (!resultType.isDynamicDim(dim))
      require(Predicate::eq, size, math.constant(resultType.getDimSize(dim)),
              "the input does not give the size that the result's type states "
              "for dimension " +
                  Twine(dim));
}

SmallVector<Value> ImageLowering::slide(ArrayRef<Window> windows) {
  SmallVector<Value> sizes = imageSizes;
  for (auto [axis, window] : llvm::enumerate(windows)) {
    Value &size = sizes[axis + 1];
    Value travel = math.add(
        size, math.constant(window.padBefore + window.padAfter - window.size));
    requireLargeEnough(axis + 1, travel);
    size = math.add(math.div(travel, math.constant(window.stride)),
                    math.constant(1));
  }
  // A convolution takes the number of its channels from its weights.
  requireResultSizes(ArrayRef(sizes).drop_back());
  return sizes;
}

/// Builds a generic whose result has, at each position, what `element` computes
/// from that position and from the elements of `inputs` there.
Value ImageLowering::buildTensor(RankedTensorType type, ValueRange sizes,
                                 ValueRange inputs, ElementFn element) {
  auto buildBody = [&](OpBuilder &body, ValueRange elements) {
    SmallVector<Expr> position;
    for (int64_t dim : llvm::seq(type.getRank()))
      position.emplace_back(body, loc, linalg::IndexOp::create(body, loc, dim));
    return element(position, elements);
  };
  return buildMap(builder, loc, inputs, buildEmpty(builder, loc, type, sizes),
                  buildBody)
      .getResult(0);
}

Expr ImageLowering::extract(Value tensor, ArrayRef<Expr> position) {
  return position.front().wrap(
      tensor::ExtractOp::create(position.front().getBuilder(), loc, tensor,
                                llvm::to_vector_of<Value>(position)));
}

/// TOSA passes a zero point as a tensor of one element.
Value ImageLowering::getScalar(Value tensor) {
  return builder.createOrFold<tensor::ExtractOp>(loc, tensor, math.constant(0));
}

static SmallVector<Window> getWindows(ArrayRef<int64_t> sizes,
                                      ArrayRef<int64_t> strides,
                                      ArrayRef<int64_t> pads,
                                      ArrayRef<int64_t> dilations = {1, 1}) {
  SmallVector<Window> windows;
  for (auto [axis, stride] : llvm::enumerate(strides))
    windows.push_back({(sizes[axis] - 1) * dilations[axis] + 1, stride,
                       pads[2 * axis], pads[2 * axis + 1]});
  return windows;
}

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

static SmallVector<int64_t> getConstantShape(Value shape) {
  return llvm::to_vector(shape.getDefiningOp<tosa::ConstShapeOp>()
                             .getValues()
                             .getValues<int64_t>());
}

/// Converts a non-negative `index` to an integer or float type.
static Expr convertIndex(const Expr &index, Type type) {
  if (isa<IntegerType>(type))
    return index.to<arith::IndexCastOp>(type);
  return index.to<arith::IndexCastOp>(index.getBuilder().getI32Type())
      .to<arith::SIToFPOp>(type);
}

//===----------------------------------------------------------------------===//
// Average pooling
//===----------------------------------------------------------------------===//

/// Counts the pixels under the window at `position`. Padding does not count.
static Expr countPixels(const Expr &position, const Window &window,
                        Value imageSize) {
  Expr start = position * window.stride;
  Expr imageEnd = position.wrap(imageSize) + window.padBefore;
  return (start + window.size).apply<arith::MinUIOp>(imageEnd) -
         start.apply<arith::MaxUIOp>(window.padBefore);
}

/// Divides as TOSA's `reciprocal_scale` and `apply_scale_32` do: by multiplying
/// with `(2^30 + 1) * 2^k / count`, where `2^k` is `count` rounded up to a
/// power of two, and then shifting by `30 + k` with rounding.
static Expr divideByScaling(const Expr &sum, const Expr &count) {
  Expr k = count.like(32) - (count - 1).apply<math::CountLeadingZerosOp>();
  Expr wide = k.resize(64);
  Expr multiplier = (wide.like((1 << 30) + 1) << wide) / count.resize(64);
  Expr product = sum.resize(64, /*isSigned=*/true) * multiplier;
  return (product + (wide.like(1) << (wide + 29)))
      .apply<arith::ShRSIOp>(wide + 30)
      .resize(32);
}

/// Sums each window of the padded image, and then divides each sum by the
/// number of real pixels in its window.
Value ImageLowering::lower(tosa::AvgPool2dOp pool) {
  ArrayRef<int64_t> pad = pool.getPad();
  SmallVector<Window> windows =
      getWindows(pool.getKernel(), pool.getStride(), pad);
  SmallVector<Value> sizes = slide(windows);
  Type element = resultType.getElementType(), sumType = pool.getAccType();

  Value padded = image;
  if (llvm::any_of(pad, [](int64_t amount) { return amount != 0; })) {
    auto getPads = [&](size_t side) {
      return getAsIndexOpFoldResult(op->getContext(),
                                    {0, pad[side], pad[2 + side], 0});
    };
    padded =
        tensor::PadOp::create(builder, loc, Type(), image, getPads(0),
                              getPads(1), buildZero(builder, loc, element));
  }
  Value zeros = buildTensor(
      resultType.clone(sumType), sizes, {}, [&](ArrayRef<Expr> at, ValueRange) {
        return buildZero(at.front().getBuilder(), loc, sumType);
      });
  Value window =
      tensor::EmptyOp::create(builder, loc, pool.getKernel(), sumType);
  Value sums = linalg::PoolingNhwcSumOp::create(
                   builder, loc, zeros.getType(), ValueRange{padded, window},
                   zeros, builder.getI64VectorAttr(pool.getStride()),
                   builder.getI64VectorAttr({1, 1}))
                   .getResult(0);

  Value inputZero = getScalar(pool.getInputZp());
  Value outputZero = getScalar(pool.getOutputZp());
  return buildTensor(
      resultType, sizes, sums, [&](ArrayRef<Expr> at, ValueRange elements) {
        Expr sum = at.front().wrap(elements.front());
        Expr rows = countPixels(at[1], windows[0], imageSizes[1]);
        Expr count = convertIndex(
            rows * countPixels(at[2], windows[1], imageSizes[2]), sumType);
        if (isa<FloatType>(sumType))
          return (sum / count).convert(element);
        auto widen = [&](Value zero) {
          return sum.wrap(zero).resize(32, /*isSigned=*/true);
        };
        Expr mean = divideByScaling(sum - count * widen(inputZero), count);
        unsigned width = element.getIntOrFloatBitWidth();
        return (mean + widen(outputZero))
            .apply<arith::MaxSIOp>(llvm::minIntN(width))
            .apply<arith::MinSIOp>(llvm::maxIntN(width))
            .resize(width);
      });
}

//===----------------------------------------------------------------------===//
// Resizing
//===----------------------------------------------------------------------===//

/// Returns where the result's `position` lies in the image. Beyond an edge,
/// both pixels are the one at that edge.
static Sample locate(const Expr &position, const Scale &scale,
                     Value imageSize) {
  // Counting from this many pixels before the image keeps every value
  // non-negative, so that the division rounds down.
  int64_t margin = llvm::divideCeilSigned(std::max<int64_t>(-scale.offset, 0),
                                          scale.numerator);
  Expr scaled =
      position * scale.denominator + (scale.offset + margin * scale.numerator);
  Expr pixel = scaled / scale.numerator;
  auto clamp = [&](const Expr &unclamped) {
    Expr last = position.wrap(imageSize) - 1;
    return (unclamped.apply<arith::MaxUIOp>(margin) - margin)
        .apply<arith::MinUIOp>(last);
  };
  return {clamp(pixel), clamp(pixel + 1),
          scaled.apply<arith::RemUIOp>(scale.numerator)};
}

/// Blends two pixels. On integers, the result is `scale.numerator` times too
/// large, which TOSA leaves to a later rescale.
static Expr blend(const Expr &before, const Expr &after, const Sample &sample,
                  const Scale &scale) {
  Expr weight = convertIndex(sample.fraction, before.getType());
  Expr whole = weight.like(scale.numerator);
  if (isa<FloatType>(before.getType())) {
    weight = weight / whole;
    whole = weight.like(1);
  }
  Expr first = before * (whole - weight);
  return first + after * weight;
}

/// Computes each pixel from the nearest one of the image, or blends the four
/// around it.
Value ImageLowering::lower(tosa::ResizeOp resize) {
  SmallVector<int64_t> ratios = getConstantShape(resize.getScale());
  SmallVector<Scale> scales;
  SmallVector<Value> sizes = imageSizes;
  for (auto [axis, offset, border] :
       llvm::enumerate(getConstantShape(resize.getOffset()),
                       getConstantShape(resize.getBorder()))) {
    scales.push_back({ratios[2 * axis], ratios[2 * axis + 1], offset, border});
    Value &size = sizes[axis + 1];
    // Front ends broadcast a single row or column to whatever size they state.
    if (getShape(image)[axis + 1] == 1 && !resultType.isDynamicDim(axis + 1)) {
      size = math.constant(resultType.getDimSize(axis + 1));
      continue;
    }
    int64_t numerator = scales.back().numerator;
    Value travel = math.add(math.mul(size, math.constant(numerator)),
                            math.constant(border - offset - numerator));
    requireLargeEnough(axis + 1, travel);
    size = math.add(math.div(travel, math.constant(scales.back().denominator)),
                    math.constant(1));
  }
  requireResultSizes(sizes);

  return buildTensor(resultType, sizes, {}, [&](ArrayRef<Expr> at, ValueRange) {
    Sample y = locate(at[1], scales[0], imageSizes[1]);
    Sample x = locate(at[2], scales[1], imageSizes[2]);
    auto read = [&](Value row, Value column) {
      Expr pixel =
          extract(image, {at[0], at[0].wrap(row), at[0].wrap(column), at[3]});
      Type element = resultType.getElementType();
      return isa<FloatType>(element)
                 ? pixel.convert(element)
                 : pixel.resize(element.getIntOrFloatBitWidth(),
                                /*isSigned=*/true);
    };
    if (resize.getMode() == tosa::ResizeMode::NEAREST_NEIGHBOR) {
      auto getNearest = [](const Sample &sample, const Scale &scale) {
        const Expr &fraction = sample.fraction;
        return (fraction * 2 >= scale.numerator)
            .select(fraction.wrap(sample.after), fraction.wrap(sample.before));
      };
      Value row = getNearest(y, scales[0]);
      return read(row, getNearest(x, scales[1]));
    }
    auto blendRow = [&](Value row) {
      Expr left = read(row, x.before);
      return blend(left, read(row, x.after), x, scales[1]);
    };
    Expr top = blendRow(y.before);
    return blend(top, blendRow(y.after), y, scales[0]);
  });
}

//===----------------------------------------------------------------------===//
// Tiling
//===----------------------------------------------------------------------===//

Value ImageLowering::lower(tosa::TileOp tile) {
  SmallVector<Value> sizes;
  for (auto [size, multiple] :
       llvm::zip_equal(imageSizes, getConstantShape(tile.getMultiples())))
    sizes.push_back(math.mul(size, math.constant(multiple)));
  requireResultSizes(sizes);
  return buildTensor(resultType, sizes, {}, [&](ArrayRef<Expr> at, ValueRange) {
    SmallVector<Expr> position;
    for (auto [index, size] : llvm::zip_equal(at, imageSizes))
      position.push_back(index.apply<arith::RemUIOp>(index.wrap(size)));
    return extract(image, position);
  });
}

//===----------------------------------------------------------------------===//
// Transposed convolution
//===----------------------------------------------------------------------===//
//
// Along one axis, the pixel `i` adds `image[i] * weight[k]` to the position
// `i * stride + k`. Write a position as `q * stride + phase`. Then
//
//   result[q * stride + phase] = sum over j of
//                                image[q - j] * weight[j * stride + phase]
//
// For each phase, that is an ordinary convolution with `ceil(size / stride)` of
// the weights, its *taps*, in reverse order. So one convolution computes all
// phases as separate channels, and the result is read from those.

/// Returns weights of the shape [phase y, phase x, output channel] x taps x
/// taps x input channel. A tap beyond the given weights has the value zero.
Value ImageLowering::buildPhaseWeights(tosa::TransposeConv2DOp conv,
                                       ArrayRef<int64_t> taps) {
  RankedTensorType type = cast<RankedTensorType>(conv.getWeight().getType());
  ArrayRef<int64_t> shape = type.getShape(), stride = conv.getStride();
  type = type.clone(
      {stride[0] * stride[1] * shape[0], taps[0], taps[1], shape[3]});
  Value zero = getScalar(conv.getWeightZp());
  return buildTensor(type, {}, {}, [&](ArrayRef<Expr> at, ValueRange) {
    Expr phases = at[0] / shape[0];
    Expr y = (at[1].like(taps[0] - 1) - at[1]) * stride[0];
    y = y + phases / stride[1];
    Expr x = (at[2].like(taps[1] - 1) - at[2]) * stride[1];
    x = x + phases.apply<arith::RemUIOp>(stride[1]);
    Expr weight = extract(conv.getWeight(),
                          {at[0].apply<arith::RemUIOp>(shape[0]),
                           y.apply<arith::MinUIOp>(shape[1] - 1),
                           x.apply<arith::MinUIOp>(shape[2] - 1), at[3]});
    Expr isInside = y < shape[1];
    return (isInside & (x < shape[2])).select(weight, weight.wrap(zero));
  });
}

Value ImageLowering::lower(tosa::TransposeConv2DOp conv) {
  ArrayRef<int64_t> shape = getShape(conv.getWeight());
  ArrayRef<int64_t> stride = conv.getStride();
  int64_t channels = shape[0], phaseChannels = stride[0] * stride[1] * channels;
  SmallVector<int64_t> taps, pads, origins;
  SmallVector<int64_t> phaseShape = {getShape(image)[0]};
  SmallVector<Value> sizes = imageSizes;
  sizes.back() = math.constant(channels);
  for (auto [axis, window] :
       llvm::enumerate(getWindows(shape.slice(1), stride, conv.getOutPad()))) {
    // `out_pad` may be negative, and then crops. Where it is positive, further
    // padding of the image makes room for it.
    auto getRoom = [&](int64_t pad) {
      return llvm::divideCeilSigned(std::max<int64_t>(pad, 0), window.stride);
    };
    int64_t before = getRoom(window.padBefore),
            after = getRoom(window.padAfter);
    int64_t overlap = llvm::divideCeilSigned(window.size, window.stride) - 1;
    taps.push_back(overlap + 1);
    pads.append({overlap + before, overlap + after});
    origins.push_back(before * window.stride - window.padBefore);
    int64_t stated = getShape(image)[axis + 1];
    phaseShape.push_back(ShapedType::isDynamic(stated)
                             ? stated
                             : stated + overlap + before + after);

    Value &size = sizes[axis + 1];
    size = math.add(math.mul(size, math.constant(window.stride)),
                    math.constant(window.size - window.stride +
                                  window.padBefore + window.padAfter));
    requireLargeEnough(axis + 1, math.sub(size, math.constant(1)));
  }
  phaseShape.push_back(phaseChannels);
  requireResultSizes(sizes);

  auto biasType = cast<RankedTensorType>(conv.getBias().getType());
  Value bias = buildTensor(
      biasType.clone({phaseChannels}), {}, {},
      [&](ArrayRef<Expr> at, ValueRange) {
        return extract(conv.getBias(),
                       at[0].apply<arith::RemUIOp>(biasType.getDimSize(0)));
      });
  Value phases = tosa::Conv2DOp::create(
      builder, loc, resultType.clone(phaseShape), image,
      buildPhaseWeights(conv, taps), bias, conv.getInputZp(),
      conv.getWeightZp(), pads, /*stride=*/ArrayRef<int64_t>{1, 1},
      /*dilation=*/ArrayRef<int64_t>{1, 1}, conv.getAccType());

  return buildTensor(resultType, sizes, {}, [&](ArrayRef<Expr> at, ValueRange) {
    Expr y = at[1] + origins[0], x = at[2] + origins[1];
    Expr phase = y.apply<arith::RemUIOp>(stride[0]) * stride[1];
    phase = phase + x.apply<arith::RemUIOp>(stride[1]);
    return extract(phases, {at[0], y / stride[0], x / stride[1],
                            phase * channels + at[3]});
  });
}

void tospirv::lowerTosaImageOp(Operation *op) {
  auto replace = [](auto source) {
    source.replaceAllUsesWith(ImageLowering(source).lower(source));
    source.erase();
  };
  auto checkConvolution = [](auto conv, size_t firstAxisOfWeights) {
    ImageLowering(conv).slide(
        getWindows(getShape(conv.getWeight()).slice(firstAxisOfWeights),
                   conv.getStride(), conv.getPad(), conv.getDilation()));
  };
  TypeSwitch<Operation *>(op)
      .Case<tosa::AvgPool2dOp, tosa::ResizeOp, tosa::TransposeConv2DOp>(replace)
      .Case([&](tosa::TileOp tile) {
        if (ShapedType::isDynamicShape(getShape(tile.getInput1())))
          replace(tile);
      })
      .Case<tosa::Conv2DOp, tosa::Conv3DOp>(
          [&](auto conv) { checkConvolution(conv, 1); })
      .Case([&](tosa::DepthwiseConv2DOp conv) { checkConvolution(conv, 0); })
      .Case([](tosa::MaxPool2dOp pool) {
        ImageLowering(pool).slide(
            getWindows(pool.getKernel(), pool.getStride(), pool.getPad()));
      });
}
