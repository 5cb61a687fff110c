#include "core/analysis/cost.h"

#include <unordered_set>

#include "core/analysis/typical_value.h"
#include "core/ops/source.h"
#include "core/support/memory.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

constexpr int kMaxCostComplexity = 2000;
constexpr size_t kMostPeaksCompared = 200;

// A sum that turns unknown, and stays cheap, where a term is unknown or too large.
class Tally {
 public:
  template <typename Term>
  void add(const Term& term, int sign = 1) {
    try {
      const Dim value = term();
      if (!value.is_known()) {
        unknown_ += sign;
      } else if (!overflowed_) {
        sum_ = sign > 0 ? sum_ + value : sum_ - value;
        overflowed_ = complexity(sum_) > kMaxCostComplexity;
      }
    } catch (const ArithmeticError&) {
      overflowed_ = true;
    }
  }
  Dim value() const { return unknown_ != 0 || overflowed_ ? Dim::unknown() : sum_; }

 private:
  Dim sum_;
  int unknown_ = 0;
  bool overflowed_ = false;
};

// A classifier's label is text of no fixed size, and would make every total unknown.
Dim activation_size(const Tensor& tensor) { return tensor.type == ElementType::kString ? Dim(0) : byte_count(tensor); }

// A step without outputs, such as one that sets a variable, computes nothing.
bool lacks_rule(const Layer& layer) {
  return std::ranges::any_of(layer.steps,
                             [](const Step& step) { return step.operation.as<Unknown>() && !step.outputs.empty(); });
}

Dim multiply_adds_of(const Inference& inference, LayerId layer) {
  const LayerResult& result = inference.layers[layer];
  const Family family = inference.model->layers[layer].family();
  const bool multiplies = family == Family::kConvolution || family == Family::kLinear || family == Family::kRecurrent ||
                          family == Family::kAttention;
  const auto lacks_shape = [&](ValueId output) { return output != kNoValue && !inference.tensor(output).shape; };
  if (multiplies && result.state != LayerState::kNotRun &&
      std::ranges::any_of(inference.model->layers[layer].outputs, lacks_shape))
    return Dim::unknown();
  Tally tally;
  for (const Work& work : result.work.of(inference.record.work)) {
    tally.add([&] {
      if (work.per_element_of == kNoValue) return work.factor;
      const std::optional<Shape>& shape = inference.tensor(work.per_element_of).shape;
      return shape ? work.factor * element_count(*shape) : Dim::unknown();
    });
  }
  return tally.value();
}

// Adds to the totals of the layer itself, of the layers around it, and of the model.
void count_parameters(const Inference& inference, Costs& costs) {
  const Model& model = *inference.model;
  std::vector<Tally> tallies = large_list<Tally>(model.layers.size());
  std::vector<bool> counted(model.values.size());
  Tally total;
  for (LayerId id = 0; id < std::ssize(model.layers); ++id) {
    model.prefetch_after(id);
    for (const WeightInfo& weight : weights_of(inference, id)) {
      const auto count = [&] { return element_count(weight.shape); };
      tallies[id].add(count);
      if (model.layers[id].shares_weights || (weight.value != kNoValue && counted[weight.value])) continue;
      if (weight.value != kNoValue) counted[weight.value] = true;
      total.add(count);
      for (LayerId outer = id; (outer = model.graphs[model.layers[outer].graph].owner) != kNoLayer;)
        tallies[outer].add(count);
    }
  }
  for (size_t id = 0; id < tallies.size(); ++id) costs.layers[id].parameters = tallies[id].value();
  costs.total.parameters = total.value();
}

// A tensor lives from the layer that makes it to the last that reads it. What follows from constants alone is no
// activation.
void count_live_bytes(const Inference& inference, Costs& costs) {
  const Model& model = *inference.model;
  const Graph& graph = model.main();
  std::vector<bool> active(model.values.size());
  std::vector<LayerId> last_reader(model.values.size(), kNoLayer);
  const auto reads = [&](LayerId id, const auto& visit) {
    const Layer& layer = model.layers[id];
    if (layer.subgraphs.empty()) {
      std::ranges::for_each(layer.inputs, visit);
    } else {
      std::ranges::for_each(model.values_read_by(id), visit);
    }
  };
  for (const LayerId id : graph.layers) {
    model.prefetch_after(id);
    reads(id, [&](ValueId value) {
      if (value != kNoValue) last_reader[value] = id;
    });
  }
  for (const ValueId output : graph.outputs) {
    if (output != kNoValue) last_reader[output] = std::numeric_limits<LayerId>::max();
  }

  Tally live;
  const auto set_active = [&](ValueId value, bool now) {
    if (value == kNoValue || active[value] == now) return;
    active[value] = now;
    live.add([&] { return activation_size(inference.tensor(value)); }, now ? 1 : -1);
  };
  for (const ValueId input : graph.inputs) set_active(input, true);
  for (const LayerId id : graph.layers) {
    model.prefetch_after(id);
    bool from_data = false;
    reads(id, [&](ValueId value) { from_data = from_data || (value != kNoValue && active[value]); });
    for (const ValueId output : model.layers[id].outputs) set_active(output, from_data);
    costs.layers[id].live_bytes = live.value();
    reads(id, [&](ValueId value) {
      if (value != kNoValue && last_reader[value] == id) set_active(value, false);
    });
    for (const ValueId output : model.layers[id].outputs) {
      if (output != kNoValue && last_reader[output] == kNoLayer) set_active(output, false);
    }
  }
}

void find_peak(const Inference& inference, Costs& costs) {
  std::unordered_set<Dim, DimHash> symbolic;
  int64_t most = -1;
  for (const LayerId id : inference.model->main().layers) {
    const Dim& bytes = costs.layers[id].live_bytes;
    if (!bytes.is_known()) {
      std::tie(costs.total.live_bytes, costs.peak_layer) = std::pair(bytes, kNoLayer);
      return;
    }
    if (!bytes.is_constant() && !symbolic.insert(bytes).second) continue;
    const int64_t typical = typical_value(bytes).value_or(kNoGreatest);
    if (typical > most) std::tie(most, costs.total.live_bytes, costs.peak_layer) = std::tuple(typical, bytes, id);
  }
  costs.peak_is_exact = symbolic.size() <= kMostPeaksCompared && std::ranges::all_of(symbolic, [&](const Dim& bytes) {
                          return surely(at_most(bytes, costs.total.live_bytes));
                        });
}

}  // namespace

Costs costs_of(const Inference& inference) {
  const Model& model = *inference.model;
  Costs costs{large_list<Cost>(model.layers.size())};
  Tally multiply_adds;
  Tally activation_bytes;
  for (LayerId id = 0; id < std::ssize(model.layers); ++id) {
    model.prefetch_after(id);
    const Layer& layer = model.layers[id];
    Cost& cost = costs.layers[id];
    cost.multiply_adds = multiply_adds_of(inference, id);
    if (lacks_rule(layer)) costs.uncounted.push_back(id);
    Tally bytes;
    for (const ValueId output : layer.outputs) {
      if (output != kNoValue && layer.family() != Family::kConstant)
        bytes.add([&] { return activation_size(inference.tensor(output)); });
    }
    cost.activation_bytes = bytes.value();
    if (layer.graph != kMainGraph) continue;
    multiply_adds.add([&] { return cost.multiply_adds; });
    activation_bytes.add([&] { return cost.activation_bytes; });
  }
  costs.total.multiply_adds = multiply_adds.value();
  costs.total.activation_bytes = activation_bytes.value();
  count_parameters(inference, costs);
  count_live_bytes(inference, costs);
  find_peak(inference, costs);
  return costs;
}

std::string count_text(const Dim& count) {
  return count.is_constant() ? short_count(static_cast<double>(count.value())) : to_string(count);
}

std::string bytes_text(const Dim& bytes) {
  return bytes.is_constant() ? short_bytes(static_cast<double>(bytes.value()))
         : bytes.is_known()  ? to_string(bytes) + " B"
                             : "?";
}

}  // namespace shapescope
