#include "core/diff/diff.h"

#include <fmt/ranges.h>

#include "core/diff/search.h"
#include "core/diff/sizing.h"
#include "core/support/text.h"

namespace shapescope::diff {
namespace {

void note_pixel_scalings(const Model& model, std::string_view which, std::vector<std::string>& notes) {
  for (const ValueId input : model.main().inputs) {
    const Value& value = model.values[input];
    if (!value.declared || value.declared->pixel_scaling.empty()) continue;
    const std::vector<double>& scaling = value.declared->pixel_scaling;
    notes.push_back(
        fmt::format("Before its first layer, the {} model multiplies the pixels of {} by {:.6g} and adds {:.6g}.",
                    which, value.name, scaling[0], fmt::join(std::span(scaling).subspan(1), ", ")));
  }
}

// A layer that cannot work is usually the victim of a difference before it, even one on another branch.
std::optional<size_t> first_cause(const std::vector<Row>& rows, const Inference& a, const Inference& b) {
  const auto is_victim = [&](const Row& row) {
    const auto fails = [&](const Inference& inference, LayerId own) {
      const LayerId layer = own == kNoLayer ? row.near : own;
      return layer != kNoLayer && inference.layers[layer].state >= LayerState::kFailed;
    };
    return fails(a, row.a) || fails(b, row.b);
  };
  auto cause = std::ranges::find_if(rows, is_finding, &Row::verdict);
  if (cause == rows.end()) return std::nullopt;
  if (is_victim(*cause)) {
    const auto earlier = std::find_if(
        cause, rows.end(), [&](const Row& row) { return row.verdict == Verdict::kDiffers && !is_victim(row); });
    if (earlier != rows.end()) cause = earlier;
  }
  return cause - rows.begin();
}

std::string titled(const Model& model, LayerId id) {
  if (id == kNoLayer) return "the input";
  const Layer& layer = model.layers[id];
  return layer.name.starts_with(layer.op + "#") ? layer.name : fmt::format("{} ({})", layer.name, layer.op);
}

std::string agreement(const Comparison& comparison) {
  const std::vector<Row>& rows = comparison.rows;
  const auto count = [&](Verdict verdict) { return std::ranges::count(rows, verdict, &Row::verdict); };
  const int64_t pairs = count(Verdict::kSame) + count(Verdict::kLayout);
  std::string sentence =
      fmt::format("No divergence: {} of layers {} the same", counted(pairs, "pair"), pairs == 1 ? "does" : "do");
  if (count(Verdict::kLayout) > 0)
    sentence += fmt::format(", {} with the axes in another order", count(Verdict::kLayout));
  sentence += ".";
  for (const auto& [kind, noun] : {std::pair(PortPair::Kind::kInput, "inputs"), {PortPair::Kind::kOutput, "outputs"}}) {
    const auto is_reordered = [own = kind](const PortPair& pair) { return pair.kind == own && pair.reordered; };
    if (std::ranges::any_of(comparison.ports, is_reordered))
      sentence += fmt::format(" The {} are in another order.", noun);
  }
  return sentence;
}

Comparison compare_at(const Sizing& sizing, const Inference& a, const Inference& b, const std::stop_token& stop) {
  const Inference& sized_a = sizing.inferences[0] ? *sizing.inferences[0] : a;
  const Inference& sized_b = sizing.inferences[1] ? *sizing.inferences[1] : b;
  Comparison comparison = best_comparison(sized_a, sized_b, stop);
  comparison.notes = sizing.notes;
  comparison.first_divergence = first_cause(comparison.rows, sized_a, sized_b);
  comparison.summary = comparison.same() ? agreement(comparison)
                                         : describe(comparison.rows[*comparison.first_divergence], *a.model, *b.model);
  return comparison;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"same", "layout", "differs", "unpaired", "unchecked", "seen through"});
  return kNames[static_cast<size_t>(verdict)];
}

Comparison compare(const Inference& a, const Inference& b, const std::stop_token& stop) {
  for (const Inference* each : {&a, &b}) {
    const std::string_view which = each == &a ? "first" : "second";
    if (each->model->main().inputs.empty() && each->model->main().outputs.empty())
      fail("the {} model has no inputs and no outputs, so it computes nothing to compare", which);
    if (!each->model->has_all_settings)
      fail("the {} model was read without ReadOptions::keep_settings, so a difference could be missed", which);
  }
  const Sizing sizing = settle_sizes(a, b, stop);
  Comparison comparison = compare_at(sizing, a, b, stop);
  // A batch of one hides what is done along the batch. Between formats, a converter has often fixed it at that.
  if (comparison.same() && sizing.chose_batch && a.model->format == b.model->format) {
    const Sizing larger = settle_sizes(a, b, stop, 2);
    const auto fails = [](const std::optional<Inference>& inference) { return !inference || inference->has_error(); };
    if (std::ranges::none_of(larger.inferences, fails)) {
      if (Comparison second = compare_at(larger, a, b, stop); !second.same()) comparison = std::move(second);
    }
  }
  const std::vector<Row>& rows = comparison.rows;
  const auto assumed = std::ranges::count_if(rows, &Row::assumed);
  if (assumed > 0)
    comparison.notes.push_back(
        fmt::format("For {}, a scaling or a bias that only one model shows is taken to be in the other's weights.",
                    counted(assumed, "layer")));
  note_pixel_scalings(*a.model, "first", comparison.notes);
  note_pixel_scalings(*b.model, "second", comparison.notes);
  comparison.notes.emplace_back("The weights' values were not compared.");
  return comparison;
}

std::string describe(const Row& row, const Model& a, const Model& b) {
  const std::string remark = row.note.empty() ? "" : ": " + row.note;
  if (row.a == kNoLayer && row.b == kNoLayer && row.verdict == Verdict::kUnpaired)
    return fmt::format("One model has no counterpart for {}.", row.note);
  const bool is_alone = (row.a == kNoLayer) != (row.b == kNoLayer);
  if (row.verdict == Verdict::kUnpaired || row.verdict == Verdict::kSeenThrough ||
      (row.verdict == Verdict::kUnchecked && is_alone)) {
    const bool in_first = row.a != kNoLayer;
    const std::string layer = fmt::format("{} of the {} model", titled(in_first ? a : b, in_first ? row.a : row.b),
                                          in_first ? "first" : "second");
    if (row.verdict == Verdict::kSeenThrough) return fmt::format("{} makes no difference{}.", layer, remark);
    if (row.verdict == Verdict::kUnchecked) return fmt::format("{} could not be compared{}.", layer, remark);
    const std::string place = row.near == kNoLayer ? "" : " at " + titled(in_first ? b : a, row.near);
    return fmt::format("{} has no counterpart{}{}.", layer, place, remark);
  }
  const std::string both = fmt::format("{} and {}", titled(a, row.a), titled(b, row.b));
  if (row.verdict == Verdict::kUnchecked) return fmt::format("{} could not be compared{}.", both, remark);
  if (row.differences.empty())
    return fmt::format("{} do the same{}{}.", both,
                       row.verdict == Verdict::kLayout ? ", with the axes in another order" : "", remark);
  const Difference& cause = row.differences[0];
  return fmt::format("{} differ in {}: {} against {}{}.", both, cause.attribute, cause.a, cause.b,
                     row.note.empty() ? "" : "; " + row.note);
}

}  // namespace shapescope::diff
