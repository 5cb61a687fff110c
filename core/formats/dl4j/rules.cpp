#include "core/formats/dl4j/rules.h"

#include <algorithm>

#include "core/formats/dl4j/input_type.h"
#include "core/ops/derivation.h"
#include "core/ops/join.h"
#include "core/support/text.h"

namespace shapescope::dl4j {
namespace {

// "N×3×H×W".
std::string form_text(const InputCheck::Form& form) {
  std::vector<std::string> sizes;
  sizes.reserve(form.axes.size());
  for (const char axis : form.axes) {
    const auto stated = std::ranges::find(form.sizes, axis, &InputCheck::StatedSize::axis);
    sizes.push_back(stated == form.sizes.end() ? std::string(1, axis) : std::to_string(stated->size));
  }
  return join(sizes, "×");
}

std::string subject_of(const InputCheck& check) {
  return check.preprocessor.empty() ? "it" : fmt::format("its preprocessor {}", check.preprocessor);
}

[[noreturn]] void refuse_rank(Derivation& why, const InputCheck& check) {
  std::vector<std::string> taken;
  taken.reserve(check.forms.size());
  for (const InputCheck::Form& form : check.forms) {
    taken.push_back(fmt::format("{} ({})", label_of(kind_of_rank(form.axes.size())), form_text(form)));
  }
  const Shape& shape = why.shape(0);
  const std::string_view kind = label_of(kind_of_rank(shape.size()));
  why.fail("{} takes {} input, but gets {} ({}){}", subject_of(check), join(taken, " or "),
           kind.empty() ? fmt::format("rank {}", shape.size()) : std::string(kind), to_string(shape),
           check.rank_advice.empty() ? "" : ". " + check.rank_advice);
}

void require_stated(Derivation& why, const InputCheck& check, const InputCheck::Form& form,
                    const InputCheck::StatedSize& stated) {
  const At at{0, form.axes.find(stated.axis)};
  const Dim& size = why.size(at);
  if (why.narrating()) {
    why.step(stated.setting.empty() ? "size" : stated.setting, stated.size,
             fmt::format("the size that axis {} must have", at.axis), {});
  }
  if (size.is(stated.size)) return;
  const std::string mend = stated.setting.empty()
                               ? "Change the input, or the sizes in the configuration"
                               : fmt::format(
                                     "Change the input, or change {} from {} to {}, which setInputType() "
                                     "works out by itself",
                                     stated.setting, stated.size, size);
  why.require(at, equal(size, stated.size), "{} expects {}, but gets {}: axis {} is {}, not {}. {}", subject_of(check),
              form_text(form), to_string(why.shape(0)), at.axis, size, stated.size, mend);
}

struct SequenceAxes {
  explicit SequenceAxes(bool channels_last) : features(channels_last ? 2 : 1), time(channels_last ? 1 : 2) {}
  size_t features;
  size_t time;
};

}  // namespace

void InputCheck::infer(Derivation& why) const {
  const size_t rank = why.input(0).shape || forms.size() > 1 ? why.shape(0).size() : forms[0].axes.size();
  const auto form = std::ranges::find(forms, rank, [](const Form& candidate) { return candidate.axes.size(); });
  if (form == forms.end()) refuse_rank(why, *this);
  why.shape(0, rank);
  for (const StatedSize& stated : form->sizes) require_stated(why, *this, *form, stated);
  // Built without Output::add(), since axes that only pass through are no part of the explanation.
  Output out = why.output();
  for (size_t axis = 0; axis < rank; ++axis) {
    const auto stated = std::ranges::find(form->sizes, form->axes[axis], &StatedSize::axis);
    out.tensor().shape->push_back(stated == form->sizes.end() ? why.size({0, axis}) : stated->size);
    out.from({0, axis}, LinkKind::kKept);
  }
}

void InputCheck::fields(Fields& field) {
  for (StatedSize& stated : forms[0].sizes) {
    if (!stated.setting.empty()) field(stated.setting, stated.size);
  }
}

void TimeIntoBatch::infer(Derivation& why) const {
  if (image.empty() && why.input(0).shape && why.shape(0).size() == 2) {
    why.output().keep_all(0);
    return;
  }
  const Shape& shape = why.shape(0, 3);
  const SequenceAxes axes(channels_last);
  why.role({0, axes.time}, AxisRole::kTime);
  Output out = why.output();
  out.add(shape[0] * shape[axes.time])
      .from({0, 0}, LinkKind::kRegrouped)
      .from({0, axes.time}, LinkKind::kRegrouped)
      .role(AxisRole::kBatch)
      .formula("n * t", {{"n", shape[0], "batch"}, {"t", shape[axes.time], "time steps"}});
  if (image.empty()) out.keep(0, axes.features);
  for (const int64_t size : image) {
    out.add(size).from({0, axes.features}, LinkKind::kRegrouped).because("as the preprocessor states");
  }
}

void TimeIntoBatch::fields(Fields& field) { field("channels_last", channels_last); }

void TimeOutOfBatch::infer(Derivation& why) const {
  const Shape& shape = why.shape_of_at_least(0, 2);
  const Dim& batch = why.shape_of_at_least(1, 1)[0];
  why.require({0, 0}, multiple_of(shape[0], batch), "{} examples do not divide into the network's batch of {}",
              shape[0], batch);
  Output out = why.output();
  out.add(batch).from({1, 0}, LinkKind::kSizeOnly).role(AxisRole::kBatch).because("the batch of the network's input");
  const auto add_features = [&] {
    out.add(element_count(std::span(shape).subspan(1))).role(AxisRole::kChannel).because("all values of one example");
    for (size_t axis = 1; axis < shape.size(); ++axis) {
      out.from({0, axis}, shape.size() == 2 ? LinkKind::kKept : LinkKind::kRegrouped);
    }
  };
  if (!channels_last) add_features();
  out.add(floor_div(shape[0], batch))
      .from({0, 0}, LinkKind::kRegrouped)
      .role(AxisRole::kTime)
      .formula("m // n", {{"m", shape[0], "examples"}, {"n", batch, "batch"}});
  if (channels_last) add_features();
}

void TimeOutOfBatch::fields(Fields& field) { field("channels_last", channels_last); }

void StackBatches::infer(Derivation& why) const {
  if (why.shape(0).size() != 3) return Concat{.axis = 0}.infer(why);
  const SequenceAxes axes(channels_last);
  Shape stacked = why.shape(0, 3);
  for (size_t operand = 1; operand < why.input_count(); ++operand) {
    const Shape& shape = why.shape(operand, 3);
    stacked[0] = stacked[0] + shape[0];
    stacked[axes.features] = why.same({0, axes.features}, {operand, axes.features}, "stacks");
    stacked[axes.time] = max(stacked[axes.time], shape[axes.time]);
  }
  Output out = why.output();
  for (size_t axis = 0; axis < stacked.size(); ++axis) {
    out.add(stacked[axis]).because(axis == 0 ? "the sum of the batches" : "the largest of the inputs' sizes");
    for (size_t operand = 0; operand < why.input_count(); ++operand) {
      out.from({operand, axis}, axis == 0 ? LinkKind::kJoined : LinkKind::kKept);
    }
  }
}

void FurtherWeights::infer(Derivation& why) const {
  for (const ImpliedWeight& weight : weights) why.implied_weight(weight.name, weight.shape);
}

}  // namespace shapescope::dl4j
