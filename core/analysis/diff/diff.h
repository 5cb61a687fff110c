#pragma once

#include <stop_token>

#include "core/graph/inference.h"

// Compares what two models compute, layer by layer, whatever their formats. Weights' values are not compared.
namespace shapescope::diff {

enum class Verdict : uint8_t {
  kSame,
  kLayout,       // the same, with the axes in another order
  kDiffers,      // paired, but they compute different things
  kUnpaired,     // nothing on the other side does this
  kUnchecked,    // paired, but what they compute is not known, so they cannot be called the same
  kSeenThrough,  // on one side only, and no difference: a transpose, a folded normalization, a padding layer
};

// "same", "layout", "differs", "unpaired", "unchecked", "seen through".
std::string_view name_of(Verdict verdict);

// Whether the verdict keeps two models from being called the same.
constexpr bool is_finding(Verdict verdict) {
  return verdict == Verdict::kDiffers || verdict == Verdict::kUnpaired || verdict == Verdict::kUnchecked;
}

// In words: {"padding", "(1, 1)", "(0, 1)"}.
struct Difference {
  std::string attribute;
  std::string a;
  std::string b;
};

// Two layers of the main graphs, or one and kNoLayer. A layer that does the work of several is in several rows.
struct Row {
  LayerId a = kNoLayer;
  LayerId b = kNoLayer;
  Verdict verdict = Verdict::kSame;
  std::vector<Difference> differences;  // the cause first
  std::string note;                     // "folded into the weights of conv1"; may be empty
  LayerId near = kNoLayer;              // of an unpaired layer: where the other model goes on without it
};

struct Comparison {
  // In execution order. Layers that only make constants or compute sizes are left out.
  std::vector<Row> rows;
  std::optional<size_t> first_divergence;  // the first finding, passing over layers that only fail because of it
  std::string summary;                     // the first divergence, or that there is none, in a sentence
  std::vector<std::string> notes;          // what was assumed, and what was not compared

  bool same() const { return !first_divergence; }
};

// Inputs are paired by shape and order. A size that one model leaves open is taken from the other, so the shapes
// compared may be narrower than those of `a` and `b`. Throws only Cancelled.
Comparison compare(const Inference& a, const Inference& b, const std::stop_token& stop = {});

// A row in a sentence, with both layers and the first attribute that differs.
std::string describe(const Row& row, const Model& a, const Model& b);

}  // namespace shapescope::diff
