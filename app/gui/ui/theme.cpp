#include "app/gui/ui/theme.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <vector>

#include "app/gui/ui/compat.h"
#include "app/gui/ui/icons.h"
#include "core/render/font.h"
#include "core/support/os/embedded.h"
#include "core/support/utf8.h"

namespace shapescope {
std::span<const EmbeddedFile> embedded_window_fonts();
}

namespace shapescope::gui::ui {
namespace {

constexpr ImU32 rgb(uint32_t hex, uint32_t alpha = 255) {
  return IM_COL32(hex >> 16, (hex >> 8) & 255, hex & 255, alpha);
}

constexpr ThemeColors kLightPalette{
    .canvas = rgb(0xffffff),
    .panel = rgb(0xf6f7f9),
    .raised = rgb(0xffffff),
    .sunken = rgb(0xe9ebef),
    .hover = rgb(0x1c2740, 14),
    .border = rgb(0xe1e4e9),
    .outline = rgb(0xd0d5dd),
    .text = rgb(0x1b2029),
    .muted = rgb(0x5d6675),
    .faint = rgb(0x939baa),
    .accent = rgb(0x2f62e0),
    .on_accent = rgb(0xffffff),
    .error = rgb(0xcf2b35),
    .warning = rgb(0xa86500),
    .good = rgb(0x1a8450),
    .hit = rgb(0xf2b705),
};

constexpr ThemeColors kDarkPalette{
    .canvas = rgb(0x15171c),
    .panel = rgb(0x1c1f26),
    .raised = rgb(0x2a2e38),
    .sunken = rgb(0x111318),
    .hover = rgb(0xdce6ff, 16),
    .border = rgb(0x2c303a),
    .outline = rgb(0x3c424f),
    .text = rgb(0xe6e9ef),
    .muted = rgb(0x9fa8b8),
    .faint = rgb(0x6b7484),
    .accent = rgb(0x76a0ff),
    .on_accent = rgb(0x0e1526),
    .error = rgb(0xff7078),
    .warning = rgb(0xe8b04e),
    .good = rgb(0x56c98c),
    .hit = rgb(0xe8c34e),
};

struct Face {
  float size;
  std::string_view file;  // as it is embedded
  ImFont* loaded = nullptr;
};

struct Look {
  Theme theme = Theme::kLight;
  float scale = 0;
  // The body comes first, as the default.
  std::array<Face, 8> faces{
      {{16, "text"}, {16, "bold"}, {14, "text"}, {20, "bold"}, {14, "code"}, {11, "text"}, {30, "text"}, {30, "bold"}}};
  ImFont* icons = nullptr;
  ImFont* large_icons = nullptr;
  // ImGui draws all its letters in advance, so others than the common ones are added once a text has them.
  std::set<ImWchar> rare_letters;
  std::vector<ImWchar> rare_ranges{0};  // those that are loaded
  bool lacks_letters = false;
} look;

// Pairs of first and last: Latin, Greek, Cyrillic, punctuation, arrows, mathematical signs, a tick.
constexpr ImWchar kLetters[] = {0x20,   0x17f,  0x391,  0x3c9,  0x401,  0x45f,  0x2010, 0x203a, 0x2070,
                                0x2089, 0x2190, 0x2195, 0x2202, 0x2265, 0x2713, 0x2713, 0};
// At 200%, more would not fit into one texture.
constexpr size_t kMostRareLetters = 2000;

bool is_common_letter(char32_t character) {
  for (const ImWchar* range = kLetters; *range != 0; range += 2) {
    if (character <= range[1]) return character >= range[0];
  }
  return false;
}

void load_fonts() {
#define SHAPESCOPE_ICON_RANGE(name, code) code, code,
  static constexpr ImWchar kIcons[] = {SHAPESCOPE_ICONS(SHAPESCOPE_ICON_RANGE) 0};
#undef SHAPESCOPE_ICON_RANGE

  compat::clear_fonts();
  look.rare_ranges.clear();
  for (const ImWchar letter : look.rare_letters) look.rare_ranges.insert(look.rare_ranges.end(), {letter, letter});
  look.rare_ranges.push_back(0);
  look.lacks_letters = false;
  for (Face& face : look.faces) {
    const std::string_view bytes =
        find_embedded(face.file == "code" ? embedded_window_fonts() : embedded_fonts(), face.file);
    face.loaded = compat::add_font(bytes, px(face.size), kLetters);
    if (look.rare_letters.empty()) continue;
    compat::merge_font(bytes, px(face.size), look.rare_ranges.data());
    // A browser would download the font.
    if (*look.rare_letters.rbegin() < render::kFirstFallbackCharacter) continue;
    const render::FallbackFont& fallback = render::fallback_font();
    const auto height = static_cast<float>(std::round(px(face.size) * fallback.line_height));
    if (!fallback.bytes.empty()) compat::merge_font(fallback.bytes, height, look.rare_ranges.data());
  }
  look.icons = compat::add_font(find_embedded(embedded_window_fonts(), "icons"), px(kIconSize), kIcons);
  look.large_icons = compat::add_font(find_embedded(embedded_window_fonts(), "icons"), px(kLargeIconSize), kIcons);
  compat::upload_fonts();
}

void set_metrics(ImGuiStyle& style) {
  style.WindowPadding = {px(12), px(10)};
  style.FramePadding = {px(8), px(5)};
  style.ItemSpacing = {px(8), px(6)};
  style.ItemInnerSpacing = {px(6), px(4)};
  style.CellPadding = {px(8), px(4)};
  style.IndentSpacing = px(16);
  style.ScrollbarSize = px(11);
  style.GrabMinSize = px(24);
  style.WindowMinSize = {1, 1};
  style.WindowBorderSize = style.ChildBorderSize = 0;
  style.PopupBorderSize = style.FrameBorderSize = 1;
  style.FrameRounding = style.GrabRounding = style.ScrollbarRounding = px(5);
  style.PopupRounding = px(8);
  style.DisabledAlpha = 0.4F;
}

void set_colors(ImGuiStyle& style) {
  const ThemeColors& palette = colors();
  const auto paint = [&](ImU32 color, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(color);
  };
  paint(0, {ImGuiCol_ChildBg, ImGuiCol_BorderShadow, ImGuiCol_ScrollbarBg, ImGuiCol_TableRowBg});
  paint(palette.text, {ImGuiCol_Text});
  paint(palette.faint, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
  paint(palette.panel, {ImGuiCol_WindowBg, ImGuiCol_TableHeaderBg});
  paint(palette.raised,
        {ImGuiCol_PopupBg, ImGuiCol_FrameBg, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_Button});
  paint(palette.sunken, {ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive});
  paint(palette.outline, {ImGuiCol_Border, ImGuiCol_ScrollbarGrab});
  paint(palette.border, {ImGuiCol_Separator, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
  paint(palette.hover, {ImGuiCol_HeaderHovered, ImGuiCol_HeaderActive});
  paint(with_alpha(palette.hover, 0.4F), {ImGuiCol_TableRowBgAlt});
  paint(with_alpha(palette.accent, kTint), {ImGuiCol_Header});
  paint(with_alpha(palette.accent, 0.3F), {ImGuiCol_TextSelectedBg});
  paint(palette.accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram,
                         ImGuiCol_SeparatorHovered, ImGuiCol_SeparatorActive});
  paint(rgb(0x0b0e14, is_dark() ? 150 : 80), {ImGuiCol_ModalWindowDimBg});
}

}  // namespace

const ThemeColors& colors() { return is_dark() ? kDarkPalette : kLightPalette; }

bool is_dark() { return look.theme == Theme::kDark; }

ImU32 with_alpha(ImU32 color, float opacity) {
  const auto alpha = static_cast<ImU32>(static_cast<float>(color >> IM_COL32_A_SHIFT) * opacity);
  return (color & ~IM_COL32_A_MASK) | (alpha << IM_COL32_A_SHIFT);
}

float scale() { return look.scale; }

float px(float length) { return std::round(length * look.scale); }

SizedFont font(Font role) {
  const Face& face = look.faces.at(static_cast<size_t>(role));
  return {face.loaded, px(face.size)};
}

SizedFont font_at(float pixels, bool bold) {
  // Shrinking a face blurs it less than enlarging one.
  const auto blur = [&](const Face& face) {
    const float ratio = px(face.size) / pixels;
    return face.file != (bold ? "bold" : "text") ? 1e9F : ratio >= 1 ? ratio - 1 : 3 * (1 / ratio - 1);
  };
  return {std::ranges::min(look.faces, {}, blur).loaded, pixels};
}

ImFont* icon_font(float size) { return size > kIconSize ? look.large_icons : look.icons; }

void want_letters(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    if (static_cast<unsigned char>(text[at]) < 0x80) {
      ++at;
      continue;
    }
    const char32_t character = next_character(text, at);
    if (character > IM_UNICODE_CODEPOINT_MAX || is_common_letter(character)) continue;
    if (look.rare_letters.size() == kMostRareLetters) return;
    if (!look.rare_letters.insert(static_cast<ImWchar>(character)).second) continue;
    look.lacks_letters = true;
  }
}

bool lacks_letters() { return look.lacks_letters; }

void load_wanted_letters() {
  if (look.lacks_letters) load_fonts();
}

void apply_theme(Theme theme, float ui_scale) {
  look.theme = theme;
  if (ui_scale != look.scale) {
    look.scale = ui_scale;
    load_fonts();
  }
  set_metrics(ImGui::GetStyle());
  set_colors(ImGui::GetStyle());
}

}  // namespace shapescope::gui::ui
