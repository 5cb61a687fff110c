#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/gui/lane.h"
#include "app/gui/resize/setup.h"
#include "app/gui/tab.h"
#include "core/drawing/geometry.h"
#include "core/drawing/sheet/study.h"
#include "core/image/patterns.h"
#include "core/resize/identify.h"

namespace shapescope::gui::resizing {

// The finished work for one setup. It lags behind the setup while a newer one is computed.
struct Study {
  std::shared_ptr<const lab::Source> source;
  bool is_grid = false;
  size_t reference = 0;
  std::vector<lab::Result> results;
  std::optional<lab::Comparisons> comparisons;  // these come later for large results

  // Null for the reference, and until it is known.
  const lab::Comparison* comparison(size_t index) const {
    return comparisons && index != reference ? &comparisons->each[index] : nullptr;
  }
};

struct Identification {
  lab::Candidate given;
  std::vector<resize::Match> matches;
};

// The state of the Resize tab, and the background work that keeps its study up to date.
class Workbench {
 public:
  Workbench(Host& host, Setup setup, bool target_is_chosen);

  const Setup& setup() const { return setup_; }
  // Both are null until the first source has loaded.
  const lab::Source* source() const { return source_.get(); }
  const Study* study() const { return study_.get(); }
  // Null unless the source is one.
  const TestPattern* pattern() const { return pattern_; }
  const Identification* identification() const;
  // The selected pane, as an index into the study's results.
  size_t selected() const;

  bool loading() const { return loading_.busy(); }
  // What has been going on for long enough to say so; else empty.
  std::string_view activity() const;

  void edit(const Edit& edit);
  void undo() { travel(past_, future_); }
  void redo() { travel(future_, past_); }

  // The first is the source. A second is identified as a resize of it.
  void open(const std::vector<Source>& files);
  // Without a size it comes at its own, with the target that suits it.
  void open(const TestPattern& pattern, std::optional<resize::Size> size = {}, bool keep_target = false,
            ElementType type = ElementType::kUint8);
  void open(const OpenResizeLayers& request);
  void identify(const Source& file);
  void show_match(size_t index);

 private:
  void set_source(lab::Source source, const TestPattern* pattern, std::optional<resize::Target> target);
  void commit(Setup setup, std::optional<size_t> edit_kind = {});
  void travel(std::vector<Setup>& from, std::vector<Setup>& to);
  void recompute();
  void compare_later();

  Host& host_;
  Setup setup_;
  bool target_is_chosen_;  // by the user, so that it outlasts the image
  std::vector<Setup> past_;
  std::vector<Setup> future_;
  std::optional<size_t> last_edit_kind_;
  std::shared_ptr<const lab::Source> source_;
  const TestPattern* pattern_ = nullptr;
  std::shared_ptr<const Study> study_;
  std::optional<Identification> identification_;
  bool heavy_work_ = false;
  Lane loading_;
  Lane resizing_;
  Lane comparing_;
  Lane identifying_;
};

}  // namespace shapescope::gui::resizing
