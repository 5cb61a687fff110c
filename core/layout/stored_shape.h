#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/layout/layout.h"
#include "core/tensor/lineage.h"
#include "core/tensor/tensor.h"

// Layouts for the tensors of a model, whose sizes may be symbolic and whose axes are known only by their roles.
namespace shapescope {

struct PlainTensor {
  Shape shape;
  const Layout* layout;
};

// Names the axes by their roles: NCHW, NHWC, NCDHW or NDHWC, with sizes of 1 for the axes that the tensor lacks.
// Without one channel axis, or with more than three spatial ones, it is the same shape as ND.
PlainTensor as_plain_tensor(const Shape& shape, std::span<const AxisRole> roles);

struct StoredShape {
  Shape shape;
  // From 0 to 1; nothing where it depends on a symbol.
  std::optional<double> padding_share;
};

// Nothing if the layout does not apply: the rank is unknown or 0, or the roles or the element type do not fit it.
std::optional<StoredShape> stored_shape(const Tensor& tensor, std::span<const AxisRole> roles, const Layout& layout);

// "81.3%", "0%", or "varies".
std::string padding_text(std::optional<double> share);

}  // namespace shapescope
