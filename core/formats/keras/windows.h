#pragma once

#include "core/formats/keras/call.h"
#include "core/ops/resize.h"
#include "core/ops/window.h"

// What layers and operators that work on images have in common.
namespace shapescope::keras {

// Cuts out what a window covers, with the cells of each patch side by side on the channel axis.
struct Patches {
  static constexpr OperationKind kKind{"Patches", Family::kIndexing,
                                       "Slides a window over the spatial axes, and lists the cells that it covers."};
  Window window;
  ImageOrder order = ImageOrder::kChannelsLast;

  void infer(Derivation& why) const;
  void fields(Fields& field) { window.fields(field); }
};

ImageOrder order_of(const Call& call);

// From the call's `strides`, `dilation_rate` and `padding`. Without strides it moves by `default_strides`.
Window window_of(const Call& call, Integers kernel, const Integers& default_strides);

// A layer's convolution, with `filters` output channels.
Convolution convolution_of(const Call& call, ValueId input, int64_t filters);

// Sets the padding of a transposed convolution as Keras and TensorFlow derive it.
void make_transposed(const Call& call, Convolution& convolution);

// The function is "max", "average" or "patches".
ValueId pooled(Call& call, ValueId input, std::string function, size_t dimensions);
ValueId adaptively_pooled(Call& call, ValueId input, const std::string& function, size_t dimensions);

// As tf.image.resize samples, by the call's `interpolation` and `antialias`. Sizes and axes are left to set.
Resize resize_of(const Call& call, std::string_view default_method);
// As TensorFlow 1's operators sample.
Resize legacy_resize_of(const std::string& method, bool align_corners, bool half_pixel);

// Gives an image a height and a width in a way that no shared operation describes.
ValueId fitted(Call& call, ValueId image, std::string function, const Integers& size);

}  // namespace shapescope::keras
