#pragma once

#include "core/graph/inference.h"

namespace shapescope {

// Each figure is symbolic where the sizes are, and unknown (see Dim::is_known) where a size that it needs is.
struct Cost {
  Dim parameters;
  Dim multiply_adds;
  Dim activation_bytes;  // of the outputs
  Dim live_bytes;        // of all activations that are needed while the layer runs; for the total, the peak
};

struct Costs {
  std::vector<Cost> layers;  // by LayerId; a layer includes its subgraphs, and a loop's body counts once
  Cost total;                // shared weights count once
  LayerId peak_layer = kNoLayer;
  // With symbols, another layer may need more at some sizes; then the peak is only a lower bound.
  bool peak_is_exact = true;
  // Layers without a rule. The totals lack their multiply-adds, and any parameters that the file does not store.
  std::vector<LayerId> uncounted;
};

// A layer's live bytes can be as long a formula as the model has inputs. With kPeakOnly, such formulas are left
// unknown.
enum class LiveBytes : uint8_t { kByLayer, kPeakOnly };
Costs costs_of(const Inference& inference, LiveBytes live_bytes = LiveBytes::kByLayer);

bool lacks_rule(const Layer& layer);

struct WeightInfo {
  std::string name;
  ElementType type;
  Shape shape;
  ValueId value = kNoValue;  // kNoValue where the file only implies it
};

// What counts toward a layer's parameters.
std::vector<WeightInfo> weights_of(const Inference& inference, LayerId layer);

// "25.6 M", "98.1 MiB", an expression, or "?".
std::string count_text(const Dim& count);
std::string bytes_text(const Dim& bytes);

}  // namespace shapescope
