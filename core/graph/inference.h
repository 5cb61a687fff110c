#pragma once

#include <stop_token>
#include <unordered_map>

#include "core/dim/constraints.h"
#include "core/graph/bindings.h"
#include "core/tensor/record.h"

namespace shapescope {

enum class LayerState : uint8_t {
  kNotRun,  // in a branch that is not taken
  kFine,
  kWarned,
  kFailed,
  kBlocked,  // downstream of a failure; its shapes are what could still be told
};

// Entries first to end - 1 of one of the Record's lists.
struct RecordSpan {
  uint32_t first = 0;
  uint32_t end = 0;

  template <typename T>
  std::span<const T> of(const std::vector<T>& list) const {
    return std::span(list).subspan(first, end - first);
  }
};

struct LayerResult {
  LayerState state = LayerState::kNotRun;
  RecordSpan links;
  RecordSpan work;
  RecordSpan weights;
  RecordSpan settings;
};

// A symbol that the inputs bring in, bound or not.
struct InputSymbol {
  std::string name;
  Dim symbol;                     // a number if it is bound to one
  std::optional<Range> declared;  // the range that the file allows
  std::vector<AxisRef> axes;      // where it stands in the inputs
};

// A number for each open symbol, for whatever needs numbers; see example_sizes.h.
struct ExampleSizes {
  std::unordered_map<std::string, int64_t> of_symbol;
  bool satisfy_constraints = true;  // false if no such numbers were found
};

// Every shape of a model under some bindings. It never changes, and may be read from any thread.
struct Inference {
  std::shared_ptr<const Model> model;
  Bindings bindings;
  std::vector<Edit> edits;

  std::vector<Tensor> tensors;      // by ValueId; read them with tensor(), which knows the constants too
  std::vector<LayerResult> layers;  // by LayerId
  std::vector<Diagnostic> diagnostics;
  std::vector<InputSymbol> symbols;
  std::vector<ValueId> contradicted;     // values whose stored shape is not the inferred one
  std::vector<ValueId> taken_from_file;  // values whose shape rests on a stored one
  Record record;
  Constraints constraints;  // owners are LayerIds
  ExampleSizes example;
  // Copies of the constants that have an unknown size, where this inference has narrowed such sizes.
  std::unordered_map<ValueId, Tensor> narrowed_constants;

  // Whether it is a constant, and no optional input that was bound.
  bool is_stored(ValueId value) const {
    const Value& facts = model->values[value];
    return facts.constant && !(facts.declared && tensors[value].shape);
  }
  const Tensor& tensor(ValueId value) const {
    if (!is_stored(value)) return tensors[value];
    const bool is_narrowed = !narrowed_constants.empty() && narrowed_constants.contains(value);
    return is_narrowed ? narrowed_constants.at(value) : *model->values[value].constant;
  }
  const Dim& size(AxisRef axis) const { return (*tensor(axis.value).shape)[axis.axis]; }
  // Whether size() may be called.
  bool has_axis(AxisRef axis) const;
  std::span<const Link> links_of(LayerId layer) const { return layers[layer].links.of(record.links); }
  const WindowSpan& window_of(const Link& link) const { return record.windows[link.window]; }
  bool has_error() const;
  // Whether a failure keeps it from being computed. Its shape is then only what could still be told.
  bool is_unreached(ValueId value) const;

  std::vector<const Tensor*> operands_of(const Step& step) const;
  // A step's operation with the edits applied, and with the parameters filled in that its operands settle.
  Operation operation_of(LayerId layer, size_t step) const;
  std::vector<Parameter> parameters_of(LayerId layer, size_t step) const;
};

// Shape errors are diagnostics. Throws Error only for an edit that makes no sense, and Cancelled.
Inference infer(std::shared_ptr<const Model> model, Bindings bindings = {}, std::vector<Edit> edits = {},
                const std::stop_token& stop = {});

struct StepExplanation {
  std::string title;    // the step's label, or its operation
  std::string summary;  // the rule in a sentence
  Narration narration;
};

// Runs the inference again as far as the layer, with a recorder on: one entry for each of its steps that ran.
std::vector<StepExplanation> explain(const Inference& inference, LayerId layer, const std::stop_token& stop = {});

}  // namespace shapescope
