#include "app/gui/diff/pair.h"

#include "app/gui/samples.h"
#include "core/formats/read_model.h"

namespace shapescope::gui::comparing {
namespace {

std::shared_ptr<const OpenedModel> open_model(const Source& source, const std::stop_token& stop) {
  const ReadOptions options{.keep_attributes = false, .stop = stop};
  const auto model = source.is_sample() ? read_model_bytes(source.bytes, options) : read_model(source.path, options);
  return std::make_shared<OpenedModel>(OpenedModel{source, file_title(source), infer(model, {}, {}, stop)});
}

}  // namespace

std::optional<size_t> PairLoader::free_side() const {
  if (!wanted_[0]) return 0;
  return wanted_[1] ? std::nullopt : std::optional<size_t>(1);
}

void PairLoader::open(const Source& a, const Source& b) {
  wanted_ = {Wanted{a}, Wanted{b}};
  load();
}

void PairLoader::open(size_t side, const Source& source) {
  wanted_[side] = Wanted{source};
  load();
}

void PairLoader::swap() {
  std::swap(wanted_[0], wanted_[1]);
  load();
}

void PairLoader::reload_if_changed() {
  bool changed = false;
  for (size_t side = 0; side < 2; ++side) {
    if (!watches_[side] || !watches_[side]->changed()) continue;
    wanted_[side]->opened = nullptr;
    changed = true;
  }
  if (changed) load();
}

void PairLoader::watch() {
  for (size_t side = 0; side < 2; ++side) {
    watches_[side].reset();
    if (wanted_[side] && !wanted_[side]->source.is_sample()) watches_[side].emplace(wanted_[side]->source.path);
  }
}

void PairLoader::want_what_is_shown() {
  for (size_t side = 0; side < 2; ++side) {
    const auto& shown = pair_.sides[side];
    wanted_[side] = shown ? std::optional(Wanted{shown->source, shown}) : std::nullopt;
  }
}

void PairLoader::load() {
  watch();
  lane_.run(
      [wanted = wanted_](const std::stop_token& stop) {
        Pair pair;
        for (size_t side = 0; side < 2; ++side) {
          if (wanted[side])
            pair.sides[side] = wanted[side]->opened ? wanted[side]->opened : open_model(wanted[side]->source, stop);
        }
        if (pair.complete()) pair.comparison = diff::compare(pair.sides[0]->inference, pair.sides[1]->inference, stop);
        for (size_t row = 0; row < pair.comparison.rows.size(); ++row) {
          if (diff::is_finding(pair.comparison.rows[row].verdict)) pair.findings.push_back(row);
        }
        return pair;
      },
      [this](Pair pair) {
        pair_ = std::move(pair);
        for (size_t side = 0; side < 2; ++side) {
          if (wanted_[side] && !wanted_[side]->opened) host_.send(RememberFile{wanted_[side]->source});
        }
        want_what_is_shown();
        on_change_();
      },
      [this](const std::string& message) {
        host_.send(ShowMessage{message});
        want_what_is_shown();
        watch();
      });
}

}  // namespace shapescope::gui::comparing
