// The layers of capsule networks.
#include <array>

#include "core/formats/dl4j/layer_tables.h"
#include "core/ops/pattern.h"
#include "core/ops/reduce.h"

namespace shapescope::dl4j {
namespace {

void make_capsules(const LayerSite& site, std::string_view taken) {
  site.chain.then(Pattern{.function = "capsules",
                          .signature = fmt::format("{} -> [N, capsules, dimensions]", taken),
                          .constants = {{"capsules", {site.settings.size("capsules")}},
                                        {"dimensions", {site.settings.size("capsuleDimensions")}}},
                          .group = Family::kLinear});
  site.chain.type = {.kind = InputKind::kRecurrent};
}

void add_primary_capsules(const LayerSite& site) {
  const Setting& settings = site.settings;
  const Dim filters = Dim(settings.integer("channels", 0)) * settings.size("capsuleDimensions");
  const Dim inputs =
      element_count(shape_from(leading_numbers(settings, "kernelSize", 2, 1))) * settings.integer("inputChannels", 0);
  site.chain.add_weights({{"filters", {inputs + (settings.flag("hasBias", true) ? 1 : 0), filters}}});
  make_capsules(site, "[N, C, H, W]");
}

void add_capsules(const LayerSite& site) {
  const Setting& settings = site.settings;
  const Dim inputs = Dim(settings.integer("inputCapsules", 0)) * settings.integer("inputCapsuleDimensions", 0);
  site.chain.add_weights({{"transforms",
                           {inputs + (settings.flag("hasBias", false) ? 1 : 0), settings.size("capsules"),
                            settings.size("capsuleDimensions")}}});
  make_capsules(site, "[N, _, _]");
}

void add_capsule_strength(const LayerSite& site) {
  site.chain.then(Reduce{.function = ReduceFunction::kL2, .axes = {2}, .keep_axes = false});
  site.chain.type = {.kind = InputKind::kFeedForward};
}

constexpr auto kCapsuleLayers = std::to_array<LayerClass>({
    for_images("primarycapsules", add_primary_capsules, Channels::kOther),
    {"capsule", LayerFamily::kAny, InputKind::kRecurrent, Channels::kOther, add_capsules},
    {"capsulestrength", LayerFamily::kAny, InputKind::kRecurrent, Channels::kKept, add_capsule_strength},
});

}  // namespace

LayerTable capsule_layers() { return kCapsuleLayers; }

}  // namespace shapescope::dl4j
