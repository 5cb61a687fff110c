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
  bool is_failure = false;  // one of the two layers cannot work at all
};

// Two layers of the main graphs, or one and kNoLayer. A layer that does the work of several is in several rows.
struct Row {
  LayerId a = kNoLayer;
  LayerId b = kNoLayer;
  Verdict verdict = Verdict::kSame;
  std::vector<Difference> differences;  // the cause first
  std::string note;                     // "folded into the weights of conv1"; may be empty
  LayerId near = kNoLayer;              // of a layer on its own: where the other model goes on without it
  bool assumed = false;                 // its verdict rests on what is taken to be in the weights
};

// An input or output.
struct PortOfModel {
  size_t place = 0;  // among the model's inputs, or its outputs
  std::string name;
  std::string shape;  // as it was compared
  bool unused = false;
};

// Two inputs or two outputs that were taken to be the same, or one that the other model lacks.
struct PortPair {
  enum class Kind : uint8_t { kInput, kOutput };
  enum class Layout : uint8_t {
    kUnknown,  // their shapes are not known, or have parted
    kSame,
    kTransposed,  // by `order`
    kReshaped,    // another shape, with the elements in the same order
    kRearranged,  // another shape and another order
  };
  Kind kind = Kind::kInput;
  std::optional<PortOfModel> a;
  std::optional<PortOfModel> b;
  bool by_name = false;
  bool reordered = false;  // the two models list their pairs in another order
  Layout layout = Layout::kUnknown;
  Integers order;  // for each axis of b, the axis of a
};

// "unknown", "same", "transposed", "reshaped", "rearranged".
std::string_view name_of(PortPair::Layout layout);
// "image 1×3×224×224".
std::string describe(const PortOfModel& port);
// How they were paired, and in what layout: "paired by name; same layout".
std::string remark_on(const PortPair& pair);
// A sentence with both names and shapes, and the remark.
std::string describe(const PortPair& pair);

struct Comparison {
  std::vector<PortPair> ports;  // all inputs, then all outputs
  // In execution order. Layers that only make constants or compute sizes are left out.
  std::vector<Row> rows;
  std::optional<size_t> first_divergence;  // the first finding, passing over layers that only fail because of it
  std::string summary;                     // the first divergence, or that there is none, in a sentence
  std::vector<std::string> notes;          // what was assumed, and what was not compared

  bool same() const { return !first_divergence; }
};

// A size that one model leaves open is taken from the other, so the shapes compared may be narrower than those of `a`
// and `b`. Throws Cancelled, and Error for a file that holds only weights or was read without
// ReadOptions::keep_settings.
Comparison compare(const Inference& a, const Inference& b, const std::stop_token& stop = {});

// A row in a sentence, with both layers and the first attribute that differs.
std::string describe(const Row& row, const Model& a, const Model& b);

}  // namespace shapescope::diff
