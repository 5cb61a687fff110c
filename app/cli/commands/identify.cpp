#include "core/resize/identify.h"

#include <algorithm>
#include <ostream>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/resize_options.h"
#include "core/resize/presets.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope::cli {
namespace {

using Matches = std::vector<resize::Match>;

std::string call_of_match(const resize::Match& match, resize::Size from, resize::Size to) {
  return call_of(resize::parse_preset(match.preset), from,
                 match.scale ? resize::Target(*match.scale) : resize::Target(to));
}

std::string label_of_match(const resize::Match& match) {
  std::string label = match.preset;
  if (match.scale) label += fmt::format(" --scale {}", match.scale->x);
  if (match.scale && match.scale->y != match.scale->x) label += fmt::format(",{}", match.scale->y);
  if (!match.note.empty()) label += fmt::format(" ({})", match.note);
  if (resize::parse_preset(match.preset).unverified) label += " (unverified)";
  return label;
}

void print_matches_as_json(const Matches& matches, resize::Size from, resize::Size to, std::ostream& out) {
  Json listed = Json::array();
  for (const resize::Match& match : matches) {
    listed.push_back({{"preset", match.preset},
                      {"max_error", match.max_error},
                      {"psnr", match.psnr ? Json(*match.psnr) : Json()},
                      {"rank", match.rank},
                      {"exact", match.exact},
                      {"differing", match.differing},
                      {"scale", match.scale ? Json{match.scale->x, match.scale->y} : Json()},
                      {"note", match.note},
                      {"call", call_of_match(match, from, to)}});
  }
  out << Json{{"exact", matches.front().exact}, {"matches", listed}}.dump(2) << '\n';
}

void print_matches(const Matches& matches, resize::Size from, resize::Size to, std::ostream& out) {
  constexpr int kNearMisses = 8;
  const auto exact = std::ranges::count_if(matches, &resize::Match::exact);
  if (exact == 0) {
    out << "No preset matches exactly.\n";
    if (matches.front().max_error <= 1 && matches.front().differing < 0.1) {
      out << "The closest is as near as two builds of one library are to each other.\n";
    }
  } else {
    out << (exact == 1 ? "One preset matches" : fmt::format("{} presets match", exact))
        << (matches.front().psnr ? ", but for the last digits of floats" : " exactly")
        << (exact == 1 ? ":\n" : "; these images cannot tell them apart:\n");
    for (const resize::Match& match : std::span(matches).first(exact)) out << "  " << label_of_match(match) << '\n';
  }
  out << fmt::format("\nThe call of {}:\n  {}\n", matches.front().preset, call_of_match(matches.front(), from, to));

  if (exact == std::ssize(matches)) return;
  out << fmt::format("\n{:>4}  {:>9}  {:>8}  {:>9}  {}\n", "rank", "max error", "differ", "PSNR", "closest presets");
  for (const resize::Match& match : std::span(matches).subspan(exact)) {
    if (match.rank > exact + kNearMisses) break;
    out << fmt::format("{:>4}  {:>9.4g}  {:>7.3g}%  {:>6.1f} dB  {}\n", match.rank, match.max_error,
                       100 * match.differing, *match.psnr, label_of_match(match));
  }
}

int identify_images(const Arguments& arguments, const Console& console) {
  const Image source = read_noted_image(arguments.operands[0], console);
  const Image resized = read_noted_image(arguments.operands[1], console);
  const Matches matches = resize::identify(source, resized);
  const auto print = arguments.has("json") ? print_matches_as_json : print_matches;
  print(matches, resize::format_of(source).size, resize::format_of(resized).size, console.out);
  return matches.front().exact ? kExitFine : kExitFinding;
}

}  // namespace

Command identify_command() {
  return {.name = "identify",
          .usage = "SOURCE RESIZED [--json]",
          .summary = "Name the library and method that resized an image",
          .least_operands = 2,
          .most_operands = 2,
          .options = {{"json", "", "Print every match as JSON"}},
          .run = identify_images};
}

}  // namespace shapescope::cli
