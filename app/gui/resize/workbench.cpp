#include "app/gui/resize/workbench.h"

#include <algorithm>
#include <utility>

#include "app/gui/resize/layer_setup.h"
#include "app/gui/titles.h"
#include "app/gui/ui/frame.h"
#include "core/image/image_file.h"
#include "core/image/pixels.h"
#include "core/support/text.h"

namespace shapescope::gui::resizing {
namespace {

// Results of up to this many pixels together are measured before they are shown, so that a drag does not flicker.
constexpr double kQuickPixels = 2e6;
// Work that reads more source pixels than this is cancelled by the next edit, not waited for.
constexpr double kHeavyPixels = 1e8;

std::shared_ptr<const Image> load_image(const Source& file, ImageDetails* details = nullptr) {
  return std::make_shared<Image>(file.is_sample() ? decode_image(file.bytes, details) : read_image(file.path, details));
}

double result_pixels(const Setup& setup, const Image& source) {
  const double each =
      std::visit(Overloaded{[](resize::Size size) { return static_cast<double>(size.width) * size.height; },
                            [&](resize::Scale scale) { return source.width() * scale.x * source.height() * scale.y; }},
                 setup.target);
  return each * static_cast<double>(setup.shown().panes.size());
}

bool needs_new_study(const Setup& a, const Setup& b) {
  return a.target != b.target || a.difference != b.difference || a.shown().panes != b.shown().panes ||
         a.shown().reference != b.shown().reference || (a.view == View::kGrid) != (b.view == View::kGrid);
}

lab::Candidate candidate_of_match(const resize::Match& match) {
  lab::Candidate candidate = lab::candidate_of(resize::parse_preset(match.preset));
  if (match.scale) candidate.target = *match.scale;
  return candidate;
}

}  // namespace

Workbench::Workbench(Host& host, Setup setup, bool target_is_chosen)
    : host_(host), setup_(std::move(setup)), target_is_chosen_(target_is_chosen) {}

const Identification* Workbench::identification() const {
  const auto& panes = setup_.shown().panes;
  const bool shown =
      identification_ && std::ranges::count(panes, identification_->given.given, &lab::Candidate::given) > 0;
  return shown ? &*identification_ : nullptr;
}

size_t Workbench::selected() const {
  return std::min((study_->is_grid ? setup_.grid : setup_.own).selected, study_->results.size() - 1);
}

std::string_view Workbench::activity() const {
  if (loading_.slow()) return "Reading the image…";
  if (identifying_.slow()) return "Trying every preset…";
  if (resizing_.slow()) return "Resizing…";
  return comparing_.slow() ? "Comparing…" : "";
}

void Workbench::edit(const Edit& edit) {
  target_is_chosen_ = target_is_chosen_ || std::holds_alternative<SetTarget>(edit);
  // A drag, or the digits of one number, undo in one step.
  const bool gradual = std::holds_alternative<SetTarget>(edit) || std::holds_alternative<SetBorderValue>(edit);
  commit(edited(setup_, edit), gradual ? std::optional(edit.index()) : std::nullopt);
}

void Workbench::commit(Setup setup, std::optional<size_t> edit_kind) {
  if (setup == setup_) return;
  const Setup before = std::exchange(setup_, std::move(setup));
  ui::animate();
  if (!needs_new_study(before, setup_)) return;
  if (!edit_kind || edit_kind != last_edit_kind_) past_.push_back(before);
  last_edit_kind_ = edit_kind;
  future_.clear();
  recompute();
}

void Workbench::travel(std::vector<Setup>& from, std::vector<Setup>& to) {
  if (from.empty()) return;
  to.push_back(std::exchange(setup_, std::move(from.back())));
  from.pop_back();
  last_edit_kind_.reset();
  recompute();
}

void Workbench::recompute() {
  if (!source_) return;
  const bool quick = result_pixels(setup_, *source_->image) <= kQuickPixels;
  const double read =
      1.0 * source_->image->width() * source_->image->height() * static_cast<double>(setup_.shown().panes.size());
  if (std::exchange(heavy_work_, !quick || read > kHeavyPixels)) resizing_.cancel();
  comparing_.cancel();
  const auto earlier = study_ && study_->source == source_ ? study_ : std::make_shared<Study>();
  resizing_.run_next(
      [source = source_, setup = setup_, earlier, quick](const std::stop_token& stop) {
        Study study{source, setup.view == View::kGrid, setup.shown().reference};
        study.results = lab::resize_all(*source, setup.target, setup.shown().panes, earlier->results, stop);
        if (quick)
          study.comparisons = lab::compare_all(*source, study.results, study.reference, setup.difference, stop);
        return study;
      },
      [this](Study study) {
        study_ = std::make_shared<Study>(std::move(study));
        if (!study_->comparisons && !resizing_.busy()) compare_later();
      });
}

void Workbench::compare_later() {
  comparing_.run(
      [study = *study_, maps = setup_.difference](const std::stop_token& stop) mutable {
        study.comparisons = lab::compare_all(*study.source, study.results, study.reference, maps, stop);
        return std::move(study);
      },
      [this](Study study) { study_ = std::make_shared<Study>(std::move(study)); });
}

void Workbench::set_source(lab::Source source, const TestPattern* pattern, std::optional<resize::Target> target) {
  source_ = std::make_shared<lab::Source>(std::move(source));
  pattern_ = pattern;
  identifying_.cancel();
  identification_.reset();
  if (target) setup_ = edited(setup_, SetTarget{*target});
  // An image from elsewhere was made from the old source.
  for (size_t i = setup_.own.panes.size(); i-- > 0;) {
    if (setup_.own.panes[i].given) setup_ = edited(setup_, RemovePane{i});
  }
  if (setup_.own.chosen().given) setup_.own = {};
  past_.clear();
  future_.clear();
  last_edit_kind_.reset();
  recompute();
}

void Workbench::open(const std::vector<Source>& files) {
  loading_.run(
      [file = files.front(), title = source_title(files.front())](const std::stop_token& stop) {
        ImageDetails details;
        const auto image = load_image(file, &details);
        return std::pair(lab::make_source(title, image, stop), details.note);
      },
      [this, files](std::pair<lab::Source, std::string> loaded) {
        const resize::Size size = resize::format_of(*loaded.first.image).size;
        const resize::Target chosen = source_ && pattern_ == nullptr
                                          ? carried_over(setup_.target, resize::format_of(*source_->image).size, size)
                                          : setup_.target;
        set_source(std::move(loaded.first), nullptr, target_is_chosen_ ? chosen : first_target(size));
        host_.send(RememberFile{files.front()});
        if (!loaded.second.empty()) host_.send(ShowMessage{loaded.second, ui::Tone::kInfo});
        if (files.size() > 1) identify(files[1]);
        if (files.size() > 2) {
          host_.send(ShowMessage{"Only the first two images were opened: a source and its resize", ui::Tone::kWarning});
        }
      });
}

void Workbench::open(const TestPattern& pattern, std::optional<resize::Size> size, bool keep_target, ElementType type) {
  std::optional<resize::Target> target;
  if (!keep_target) target = resize::Size{pattern.resized_side, pattern.resized_side};
  loading_.run(
      [&pattern, type, size = size.value_or(resize::Size{pattern.side, pattern.side})](const std::stop_token& stop) {
        return lab::make_source(
            std::string(pattern.title),
            std::make_shared<Image>(converted(draw_pattern(pattern, size.width, size.height), type)), stop);
      },
      [this, &pattern, target](lab::Source source) {
        if (target) target_is_chosen_ = false;
        set_source(std::move(source), &pattern, target);
      });
}

void Workbench::open(const OpenResizeLayers& request) {
  const LayerSetup found = setup_of_layers(request);
  if (!found.remark.empty()) host_.send(ShowMessage{found.remark, ui::Tone::kInfo});
  setup_ = found.setup;
  target_is_chosen_ = true;
  // On bytes, a library that rounds its result would differ from one that does not, though the layers do not.
  open(find_pattern(found.pattern), found.input, true,
       request.on_integers ? ElementType::kUint8 : ElementType::kFloat32);
}

void Workbench::identify(const Source& file) {
  if (!source_) return;
  identifying_.run(
      [source = source_, file, title = source_title(file)](const std::stop_token& stop) {
        const auto image = load_image(file);
        return Identification{{.origin = title, .given = image}, resize::identify(*source->image, *image, stop)};
      },
      [this](Identification found) {
        identification_ = std::move(found);
        const lab::Candidate& given = identification_->given;
        commit({.target = resize::format_of(*given.given).size,
                .difference = setup_.difference,
                .own = {.panes = {given, candidate_of_match(identification_->matches.front())}, .selected = 1}});
      });
}

void Workbench::show_match(size_t index) {
  const lab::Candidate match = candidate_of_match(identification_->matches[index]);
  Setup setup = edited(setup_, SetTarget{resize::format_of(*identification_->given.given).size});
  if (setup.own.chosen().given) setup.own.selected = setup.own.panes.size() - 1;
  commit(edited(setup, setup.own.chosen().given ? Edit(AddPane{match}) : SetCandidate{match}));
}

}  // namespace shapescope::gui::resizing
