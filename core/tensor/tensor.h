#pragma once

#include <span>

#include "core/tensor/scalar.h"

namespace shapescope {

using Shape = std::vector<Dim>;
using Integers = std::vector<int64_t>;
using Scalars = std::vector<Scalar>;

struct Collection;

// The least and the greatest element of an integer tensor. Both occur in it, unless it is empty.
struct Extremes {
  Dim least;
  Dim greatest;
};

// What is known of a value. The default knows nothing.
struct Tensor {
  ElementType type = ElementType::kUnknown;
  std::optional<Shape> shape;                    // nothing if the rank is unknown, or for a collection
  std::shared_ptr<const Scalars> elements;       // of a small tensor, row-major
  std::shared_ptr<const Extremes> extremes;      // of indices that are too many to list
  std::shared_ptr<const Collection> collection;  // set if the value is no tensor
};

struct Collection {
  enum class Kind : uint8_t { kSequence, kOptional, kMap };
  Kind kind = Kind::kSequence;
  Dim length;                                // 0 or 1 for an optional
  Tensor common;                             // what all items share
  std::optional<std::vector<Tensor>> items;  // where each is known
};

Tensor make_collection(Collection collection);
Tensor make_collection(Collection::Kind kind, std::vector<Tensor> items, ElementType type);

Shape shape_from(std::span<const int64_t> sizes);
// Nothing unless every size is a number.
std::optional<Integers> constant_sizes(const Shape& shape);
Dim element_count(std::span<const Dim> shape);
// Unknown where the shape or the type's size is.
Dim byte_count(const Tensor& tensor);

// Constants. Readers give elements only where worth_folding() says so, and leave weights on disk.
bool worth_folding(ElementType type, std::span<const int64_t> sizes);
Tensor weight_tensor(ElementType type, std::span<const int64_t> sizes);
// The elements are dropped unless their number fits the sizes.
Tensor constant_tensor(ElementType type, std::span<const int64_t> sizes, Scalars elements);
// From little-endian bytes.
Tensor constant_tensor(ElementType type, std::span<const int64_t> sizes, std::string_view bytes);
Tensor integer_vector(std::span<const int64_t> values);

std::optional<Extremes> extremes_of(const Tensor& tensor);

// What holds for both, as after a branch that may go either way.
Tensor widen(const Tensor& a, const Tensor& b);

// The same with each expression passed through `change`.
Tensor map_dims(const Tensor& tensor, const std::function<Dim(const Dim&)>& change);

// "1×3×H×W", "N×64×(H // 2)", "scalar".
std::string to_string(const Shape& shape);
// The shape, "?" for an unknown rank, or "sequence of 3 × [1×4]".
std::string shape_text(const Tensor& tensor);
// "[1, -1, S]", shortened past `most` elements; empty if there are no folded elements.
std::string elements_text(const Tensor& tensor, size_t most = 16);
std::string to_string(const Integers& list);

}  // namespace shapescope

template <>
struct fmt::formatter<shapescope::Shape> : shapescope::ToStringFormatter<shapescope::Shape> {};
