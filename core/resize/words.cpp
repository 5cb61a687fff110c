#include "core/resize/words.h"

#include <algorithm>
#include <array>
#include <span>

#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope::resize {
namespace {

// Each list is in the order of its enumeration.
constexpr auto kKernelWords =
    std::to_array<std::string_view>({"nearest", "bilinear", "area", "cubic", "lanczos", "box", "hamming", "gaussian",
                                     "mitchell", "mks2013", "mks2021", "cubic-spline"});
constexpr auto kSamplingWords =
    std::to_array<std::string_view>({"center", "top-left", "align-corners", "center-symmetric", "offset-corners"});
constexpr auto kBorderWords =
    std::to_array<std::string_view>({"undefined", "constant", "replicate", "reflect", "wrap", "reflect-101", "drop"});

template <typename Value>
struct Synonym {
  std::string_view word;
  Value value;
};

// Only words for the same thing: Pillow's box is not area, and OpenCV's lanczos4 has another lobe.
constexpr auto kKernelSynonyms = std::to_array<Synonym<Kernel>>({{"nearest-neighbor", Kernel::kNearest},
                                                                 {"nearest-neighbour", Kernel::kNearest},
                                                                 {"nearest-exact", Kernel::kNearest},
                                                                 {"linear", Kernel::kTriangle},
                                                                 {"linear-exact", Kernel::kTriangle},
                                                                 {"triangle", Kernel::kTriangle},
                                                                 {"bicubic", Kernel::kCubic},
                                                                 {"catmull-rom", Kernel::kCubic},
                                                                 {"lanczos3", Kernel::kLanczos}});
constexpr auto kSamplingSynonyms = std::to_array<Synonym<Sampling>>({{"centre", Sampling::kCenter},
                                                                     {"half-pixel", Sampling::kCenter},
                                                                     {"half-pixel-centers", Sampling::kCenter},
                                                                     {"asymmetric", Sampling::kTopLeft}});
constexpr auto kBorderSynonyms = std::to_array<Synonym<Border>>({{"zeros", Border::kConstant},
                                                                 {"edge", Border::kReplicate},
                                                                 {"clamp", Border::kReplicate},
                                                                 {"symmetric", Border::kReflect},
                                                                 {"circular", Border::kWrap},
                                                                 {"reflect101", Border::kReflect101},
                                                                 {"mirror", Border::kReflect101}});

template <typename Value>
std::vector<std::string> words_up_to(Value last) {
  std::vector<std::string> words;
  for (int i = 0; i <= static_cast<int>(last); ++i) words.emplace_back(flag_word(static_cast<Value>(i)));
  return words;
}

// `prefix` is what OpenCV's constants start with.
template <typename Value>
std::optional<Value> find_value(std::string_view text, std::string_view prefix, Value last,
                                std::span<const Synonym<Value>> synonyms) {
  std::string word = normalized_word(text);
  if (word.starts_with(prefix)) word.erase(0, prefix.size());
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (flag_word(static_cast<Value>(i)) == word) return static_cast<Value>(i);
  }
  for (const Synonym<Value>& synonym : synonyms) {
    if (synonym.word == word) return synonym.value;
  }
  return std::nullopt;
}

std::optional<Kernel> find_interpolation(std::string_view word) {
  return find_value<Kernel>(word, "inter-", kLastPlainKernel, kKernelSynonyms);
}

std::optional<Border> find_border(std::string_view word) {
  return find_value<Border>(word, "border-", kLastPlainBorder, kBorderSynonyms);
}

template <typename Value>
Value known_value(const std::optional<Value>& value, std::string_view flag, std::string_view word, Value last) {
  if (!value) fail("unknown {} '{}'; use one of {}", flag, printable(word), join(words_up_to(last), ", "));
  return *value;
}

template <typename Value>
void set_once(std::optional<Value>& field, Value value) {
  if (field && *field != value) fail("a policy cannot be both {} and {}", flag_word(*field), flag_word(value));
  field = value;
}

// In lower case with hyphens, without quotes or the module that holds it.
std::string bare_word(std::string_view text) {
  std::string word = lower_case(trimmed(text));
  std::erase_if(word, [](char c) { return c == '\'' || c == '"'; });
  if (const size_t dot = word.rfind('.'); dot != std::string::npos && dot + 1 < word.size()) word.erase(0, dot + 1);
  std::ranges::replace_if(word, [](char c) { return c == '_' || c == ' '; }, '-');
  return word == "anti-aliasing" || word == "antialiasing" || word == "anti-alias" ? "antialias" : word;
}

}  // namespace

std::string_view flag_word(Kernel kernel) { return kKernelWords[static_cast<size_t>(kernel)]; }
std::string_view flag_word(Sampling sampling) { return kSamplingWords[static_cast<size_t>(sampling)]; }
std::string_view flag_word(Border border) { return kBorderWords[static_cast<size_t>(border)]; }

std::vector<std::string> interpolation_words() { return words_up_to(kLastPlainKernel); }
std::vector<std::string> sampling_words() { return words_up_to(kLastPlainSampling); }
std::vector<std::string> border_words() { return words_up_to(kLastPlainBorder); }

std::optional<Sampling> find_sampling(std::string_view word) {
  return find_value<Sampling>(word, "", kLastPlainSampling, kSamplingSynonyms);
}

Kernel parse_interpolation(std::string_view word) {
  return known_value(find_interpolation(word), "interpolation", word, kLastPlainKernel);
}

Sampling parse_sampling(std::string_view word) {
  return known_value(find_sampling(word), "sampling", word, kLastPlainSampling);
}

Border parse_border(std::string_view word) { return known_value(find_border(word), "border", word, kLastPlainBorder); }

Policy parse_plain_policy(std::string_view text) {
  std::optional<Kernel> kernel;
  std::optional<Sampling> sampling;
  std::optional<Border> border;
  Policy policy;
  for (const std::string_view piece : split(text, ',')) {
    const std::string word = normalized_word(piece);
    if (word == "antialias" || word == "no-antialias") {
      policy.antialias = word == "antialias";
    } else if (word == "no-align-corners") {
      set_once(sampling, Sampling::kCenter);  // as in PyTorch
    } else if (const auto named_kernel = find_interpolation(word)) {
      set_once(kernel, *named_kernel);
    } else if (const auto named_sampling = find_sampling(word)) {
      set_once(sampling, *named_sampling);
    } else if (const auto named_border = find_border(word)) {
      set_once(border, *named_border);
    } else {
      fail(
          "'{}' is no interpolation, sampling or border; a policy looks like pillow:bilinear or "
          "cubic,top-left,reflect,antialias",
          printable(trimmed(piece)));
    }
  }
  policy.kernel = kernel.value_or(policy.kernel);
  policy.sampling = sampling.value_or(policy.sampling);
  policy.border = border.value_or(policy.border);
  return policy;
}

std::string normalized_word(std::string_view word) {
  const size_t equals = word.find('=');
  std::string key = bare_word(word.substr(0, equals));
  if (equals == std::string_view::npos) return key;
  std::string value = bare_word(word.substr(equals + 1));
  if (value == "true") return key;
  if (value == "false") return "no-" + key;
  if (key.ends_with("mode") || key == "method" || key == "interpolation" || key == "resample") return value;
  return key + "=" + lower_case(trimmed(word.substr(equals + 1)));
}

}  // namespace shapescope::resize
