#include "app/gui/shell/tab.h"

#include <utility>

#include "app/gui/ui/frame.h"
#include "app/gui/ui/panels.h"

namespace shapescope::gui {

void Host::send(Request request) {
  requests_.push_back(std::move(request));
  ui::animate();
}

std::vector<Request> Host::take_requests() { return std::exchange(requests_, {}); }

float& Host::kept(const std::string& name, float at_first) {
  const auto [entry, added] = settings.numbers.try_emplace(name, at_first);
  if (added) settings.default_numbers[name] = at_first;
  return entry->second;
}

ui::ScreenRect Host::split(ui::ScreenRect& area, ui::Side side, const std::string& name, float size_at_first) {
  return ui::split(area, side, name, kept(name, size_at_first));
}

void Host::browse() { send(Browse{}); }

void Host::copy(const std::string& text, std::string_view what) {
  ImGui::SetClipboardText(text.c_str());
  send(ShowMessage{std::string("Copied ").append(what), ui::Tone::kGood});
}

std::vector<TabDescription> all_tabs() { return {shapes_tab(), resize_tab(), layouts_tab(), diff_tab()}; }

}  // namespace shapescope::gui
