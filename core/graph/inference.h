#pragma once

#include <stop_token>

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

  const Tensor& tensor(ValueId value) const {
    const auto& constant = model->values[value].constant;
    return constant ? *constant : tensors[value];
  }
  const Dim& size(AxisRef axis) const { return (*tensor(axis.value).shape)[axis.axis]; }
  // Whether size() may be called.
  bool has_axis(AxisRef axis) const;
  std::span<const Link> links_of(LayerId layer) const { return layers[layer].links.of(record.links); }
  const WindowSpan& window_of(const Link& link) const { return record.windows[link.window]; }
  bool has_error() const;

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
