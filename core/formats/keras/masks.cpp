#include "core/formats/keras/masks.h"

#include "core/ops/derivation.h"
#include "core/support/text.h"

namespace shapescope::keras {
namespace {

// Operands: the sequences and their mask.
struct StepMask {
  static constexpr OperationKind kKind{"StepMask", Family::kOther,
                                       "The mask says, for each example and time step, whether that step counts."};
  // Whether an axis of size 1 stands for all.
  bool stretches_batch = false;
  bool stretches_time = false;

  void infer(Derivation& why) const {
    if (why.shape(0).size() < 2 || why.shape(1).size() < 2) return;
    for (const size_t axis : {0, 1}) {
      const Dim& size = why.size({1, axis});
      Condition fits = equal(size, why.size({0, axis}));
      if (axis == 0 ? stretches_batch : stretches_time) fits = either(std::move(fits), equal(size, 1));
      why.require(At{1, axis}, fits, "the mask {} does not fit the input {} on axis {}", why.shape(1), why.shape(0),
                  axis);
    }
  }
};

}  // namespace

void check_step_mask(Call& call) {
  const std::string_view name = call.class_name();
  const LayerCall& node = call.node();
  const bool recurs =
      is_one_of(name, {"LSTM", "GRU", "SimpleRNN", "RNN", "Bidirectional"}) || name.starts_with("ConvLSTM");
  const bool averages = name == "GlobalAveragePooling1D";
  const bool distributes = name == "TimeDistributed" && call.draft().dialect() == Dialect::kKeras3;
  if ((!recurs && !averages && !distributes) || call.inputs().empty()) return;
  const size_t position = averages ? 1 : 2;
  const Json mask = position < node.arguments.size() ? node.arguments[position] : node.keywords["mask"];
  const Json config = node.entry["config"];
  const Json stepped = config.has("layer") ? config["layer"]["config"] : config;
  if (!mask.reference() || stepped["time_major"].flag().value_or(false) ||
      stepped["data_format"].text() == "channels_first")
    return;
  call.steps(StepMask{.stretches_batch = !distributes, .stretches_time = averages}, {call.input(), call.operand(mask)},
             0);
}

}  // namespace shapescope::keras
