#include "core/resize/pipeline/read/pixels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::preprocess {
namespace {

using script::Arguments;
using script::Interpreter;
using PyValue = script::Value;

class Float32Number final : public script::Object {
 public:
  explicit Float32Number(double number) : number_(narrowed(number)) {}
  std::string type_name() const override { return "float32"; }
  std::string repr(Interpreter& /*in*/) override { return fmt::format("{}", static_cast<float>(number_)); }
  PyValue number(Interpreter& /*in*/) override { return PyValue::of_real(number_); }
  bool truth(Interpreter& /*in*/) override { return number_ != 0; }
  PyValue unary(Interpreter& in, script::Operator op) override {
    return float32_number(in, in.unary(op, number(in)).real());
  }

  std::optional<PyValue> binary(Interpreter& in, script::Operator op, PyValue other, bool reflected) override {
    if (!other.is_number() && other.as<Float32Number>() == nullptr) return std::nullopt;
    const PyValue operand = PyValue::of_real(narrowed(in.number(other).real()));
    const PyValue result = reflected ? in.binary(op, operand, number(in)) : in.binary(op, number(in), operand);
    return result.kind() == PyValue::Kind::kReal ? float32_number(in, result.real()) : result;
  }

 private:
  static double narrowed(double number) { return static_cast<float>(number); }

  double number_;
};

// The named arguments of one method.
struct StepSettings {
  Interpreter& in;
  const Arguments& given;

  bool has(std::string_view name) const { return given.named.find(name) != nullptr; }
  PyValue at(std::string_view name) const { return has(name) ? *given.named.find(name) : PyValue(); }
  bool flag(std::string_view name, bool absent = false) const { return has(name) ? in.truth(at(name)) : absent; }
  int length(std::string_view name) const { return has(name) ? length_of(at(name)) : 0; }

  int length_of(PyValue value) const {
    const int64_t number = in.integer(value);
    if (number < -kMaxImageSide || number > kMaxImageSide)
      in.give_up(fmt::format("a length of {} is past the limit of {}", number, kMaxImageSide));
    return static_cast<int>(number);
  }

  template <size_t kCount>
  std::array<int, kCount> lengths(std::string_view name) const {
    const script::Values values = in.items(at(name));
    if (values.size() != kCount) in.raise("ValueError", fmt::format("{} needs {} numbers", name, kCount));
    std::array<int, kCount> numbers{};
    for (size_t i = 0; i < kCount; ++i) numbers[i] = length_of(values[i]);
    return numbers;
  }

  Size size() const {
    if (!has("size")) return {};
    const auto [height, width] = lengths<2>("size");
    return {width, height};
  }

  std::vector<double> reals(PyValue list) const {
    std::vector<double> numbers;
    for (const PyValue value : in.items(list)) numbers.push_back(in.number(value).real());
    if (numbers.empty()) in.raise("ValueError", "a list of numbers is empty");
    return numbers;
  }

  // `words` are in the order of the enum.
  template <typename Enum>
  Enum choice(PyValue word, std::initializer_list<std::string_view> words, Enum absent) const {
    if (word.is_none()) return absent;
    const auto found = ranges::find(words, in.string(word));
    if (found == words.end()) in.give_up(fmt::format("'{}' is not supported here", in.string(word)));
    return static_cast<Enum>(found - words.begin());
  }

  Placement placement(std::string_view name, Placement absent) const {
    return choice(at(name), {"start", "down", "up", "even", "unrounded"}, absent);
  }
};

bool all_are(const std::vector<double>& numbers, double wanted) {
  return ranges::count(numbers, wanted) == std::ssize(numbers);
}

// One number, if it is the same for each of the channels.
std::vector<double> collapsed(std::vector<double> numbers, int channels) {
  if (std::ssize(numbers) == channels && all_are(numbers, numbers[0])) numbers.resize(1);
  return numbers;
}

PyValue size_tuple(Interpreter& in, Size size) {
  return in.tuple({PyValue::of_integer(size.height), PyValue::of_integer(size.width)});
}

}  // namespace

PyValue float32_number(Interpreter& in, double number) { return in.make<Float32Number>(number); }

int Reading::line(const Interpreter& in) const {
  const script::Node* node = within != nullptr && in.site() == site_then ? within : in.site();
  return node != nullptr ? node->span.line : 0;
}

Pixels* Pixels::decoded(Interpreter& in, Reading& reading, const Arguments& settings, Decoding decoding) {
  const StepSettings named{in, settings};
  decoding.orientation =
      named.choice(named.at("orientation"), {"applied", "ignored", "tiff", "exif"}, decoding.orientation);
  decoding.palette_indices = named.flag("palette_indices", decoding.palette_indices);
  decoding.fast_jpeg = named.flag("fast_jpeg", decoding.fast_jpeg);
  decoding.jpeg_luma = named.flag("jpeg_luma", decoding.jpeg_luma);
  decoding.eight_bits = named.flag("eight_bits", decoding.eight_bits);
  return in.make<Pixels>(reading, decoding, empty_plan(resize::format_of(*reading.picture.decoded(decoding))));
}

std::vector<int> Pixels::lines() const {
  std::vector<int> all;
  for (const Pixels* each = this; each->before_ != nullptr; each = each->before_) all.insert(all.begin(), each->line_);
  return all;
}

const Pixels* Pixels::then(In in, const PipelineStep& step, int line) const {
  // Each keeps a copy of the plan.
  constexpr int64_t kStepsOfCopy = 60;
  in.spend(kStepsOfCopy * (std::ssize(plan_.steps) + 1) + plan_.result.channels);
  PipelinePlan plan = plan_;
  try {
    add_step(plan, step, false);
  } catch (const Error& error) {
    in.raise("ValueError", error.what());
  }
  return in.make<Pixels>(reading_, decoding_, std::move(plan), this, line != 0 ? line : reading_.line(in));
}

const Pixels* Pixels::redecoded(In in, Given given) const {
  const Pixels* result = decoded(in, reading_, given, decoding_);
  const std::vector<int> of_steps = lines();
  for (size_t i = 0; i < plan_.steps.size(); ++i) {
    const StepPlan& step = plan_.steps[i];
    const PixelRegion whole{0, 0, step.source.size.width, step.source.size.height};
    if (!whole.contains(step.window)) in.give_up("convert a picture with a palette to RGB before it is padded");
    result = result->then(in, step.step, of_steps[i]);
  }
  return result;
}

const Pixels* Pixels::resize(In in, Given given) const {
  constexpr int64_t kStepsOfLookup = 2000;
  in.spend(kStepsOfLookup);
  const StepSettings named{in, given};
  ResizeStep step{
      .fit = named.choice(named.at("fit"), {"exact", "scale", "shorter", "longer", "inside", "cover"}, Fit::kExact),
      .size = named.size(),
      .side = named.length("side"),
      .longest = named.length("longest"),
      .rounds_limited = named.flag("rounds_limited"),
      .enlarges = named.flag("enlarges", true)};
  if (step.fit != Fit::kExact) {
    step.rule = named.choice(named.at("rule"),
                             {"round", "truncate", "round-float32", "truncate-float32", "round-quotient",
                              "truncate-quotient-float32", "scale-float32"},
                             SideRule::kRound);
  }
  if (named.has("scale")) {
    const std::vector<double> factors = named.reals(named.at("scale"));
    step.fit = Fit::kScale;
    step.scale = {factors.back(), factors.front()};
  }
  const std::string& name = in.string(given[0]);
  try {
    step.preset = resize::parse_preset(name);
  } catch (const Error&) {
    in.give_up(fmt::format("the library has no such resize as {}", name));
  }
  return then(in, step);
}

const Pixels* Pixels::crop(In in, Given given) const {
  const StepSettings named{in, given};
  if (named.has("fraction"))
    return then(in, CropStep{.kind = CropKind::kFraction, .fraction = in.number(named.at("fraction")).real()});
  if (named.has("box")) {
    const auto [x, y, width, height] = named.lengths<4>("box");
    return then(in, CropStep{.kind = CropKind::kBox, .box = {x, y, width, height}});
  }
  return then(in, CropStep{.kind = named.flag("aspect") ? CropKind::kAspect : CropKind::kCenter,
                           .size = named.size(),
                           .placement = named.placement("placement", Placement::kHalfEven),
                           .overhang = named.placement("overhang", Placement::kHalfDown)});
}

const Pixels* Pixels::pad(In in, Given given) const {
  const StepSettings named{in, given};
  PadStep step{
      .size = named.size(),
      .multiple = named.length("multiple"),
      .placement = named.placement("placement", Placement::kHalfDown),
      .border = named.choice(named.at("border"), {"", "constant", "replicate", "reflect", "wrap", "reflect101"},
                             resize::Border::kConstant)};
  if (named.has("fill") && step.border == resize::Border::kConstant)
    step.fill = collapsed(named.reals(named.at("fill")), plan_.result.channels);
  if (named.has("margins")) {
    const auto [left, top, right, bottom] = named.lengths<4>("margins");
    step.kind = PadKind::kMargins;
    step.margins = {left, top, right, bottom};
    if (step.margins == Margins()) return this;
  }
  return then(in, step);
}

const Pixels* Pixels::rgb(In in, Given given) const {
  if (plan_.result.channels == 3) return this;
  return then(in, RgbStep{.over_white = StepSettings{in, given}.flag("over_white")});
}

const Pixels* Pixels::pick(In in, Given given) const {
  ChannelsStep step{.order = {}};
  bool changes = false;
  for (const PyValue channel : in.items(given[0])) {
    step.order.push_back(StepSettings{in, given}.length_of(channel));
    changes = changes || step.order.back() + 1 != std::ssize(step.order);
  }
  if (!changes && std::ssize(step.order) == plan_.result.channels) return this;
  const Pixels* result = then(in, step);
  const auto* earlier = last<ChannelsStep>();
  if (earlier == nullptr) return result;
  script::Values joined;
  for (const int channel : step.order) joined.push_back(PyValue::of_integer(earlier->order[channel]));
  return before_->pick(in, {{in.list(std::move(joined))}});
}

const Pixels* Pixels::gray(In in, Given given) const {
  if (plan_.result.channels == 1) return this;
  const StepSettings named{in, given};
  return then(
      in, GrayStep{named.choice(given[0],
                                {"pillow", "opencv", "libpng", "torch", "tensorflow", "opencv-decoder", "torch-libpng"},
                                GrayFormula::kPillow),
                   named.flag("linear_light")});
}

const Pixels* Pixels::cast(In in, Given given) const {
  const StepSettings named{in, given};
  CastStep step{.type = parse_element_type(in.string(given[0])).value_or(ElementType::kUnknown)};
  if (step.type == plan_.type) return this;
  if (is_integer(step.type)) {
    step.wraps = named.flag("wraps") && bits_of(step.type) <= 16;
    if (named.flag("rounds") && is_float(plan_.type)) step.rounding = resize::Rounding::kHalfEven;
  }
  // A cast from integers to wide floats loses nothing, so the next one can take its place.
  const auto* earlier = last<CastStep>();
  if (earlier == nullptr || !is_integer(before_->plan_.type) || !is_float(plan_.type) || bits_of(plan_.type) < 32)
    return then(in, step);
  if (step.type == before_->plan_.type) return before_;
  // Rounding and then casting is one step.
  const auto* rounding = before_->last<CastStep>();
  if (rounding == nullptr || rounding->type != ElementType::kInt32 || is_float(step.type))
    return before_->then(in, step);
  step.rounding = rounding->rounding;
  return before_->before_->then(in, step);
}

const Pixels* Pixels::compute(In in, Given given) const {
  const std::string& sign = in.string(given[0]);
  std::vector<double> numbers = collapsed(StepSettings{in, given}.reals(given[1]), plan_.result.channels);
  const bool shifts = sign == "+" || sign == "-";
  if (numbers.size() == 1 && numbers[0] == (shifts ? 0 : 1)) return this;
  // These steps make float32 of integers themselves.
  const bool was_cast = last<CastStep>() != nullptr && plan_.type == ElementType::kFloat32;
  const Pixels* source = was_cast && is_integer(before_->plan_.type) ? before_ : this;
  if (shifts) {
    for (double& number : numbers) number = sign == "+" ? 0 - number : number;
    return source->then(in, NormalizeStep{.mean = numbers});
  }
  if (const auto* shift = last<NormalizeStep>(); shift != nullptr && sign == "/" && all_are(shift->deviation, 1))
    return before_->then(in, NormalizeStep{.mean = shift->mean, .deviation = numbers}, line_);
  if (StepSettings{in, given}.flag("deviation")) return source->then(in, NormalizeStep{.deviation = numbers});
  return source->then(in, ScaleStep{.factors = numbers, .divides = sign == "/"});
}

const Pixels* Pixels::clip(In in, Given given) const {
  const auto bound = [&](PyValue value, double absent) { return value.is_none() ? absent : in.number(value).real(); };
  constexpr double kLargest = std::numeric_limits<float>::max();
  return then(in, ClipStep{bound(given[0], -kLargest), bound(given[1], kLargest)});
}

std::optional<PyValue> Pixels::attribute(Interpreter& in, std::string_view name) {
  const auto no_step = [&](const auto& test) { return PyValue::of_bool(ranges::none_of(plan_.steps, test)); };
  if (name == "channels") return PyValue::of_integer(plan_.result.channels);
  if (name == "dtype") return in.text(std::string(name_of(plan_.type)));

  if (name == "untouched_size") {
    return no_step([](const StepPlan& each) { return each.window.width > 0 || std::get_if<ResizeStep>(&each.step); });
  }
  if (name == "unscaled") {
    return no_step([](const StepPlan& each) {
      return std::holds_alternative<ScaleStep>(each.step) || std::holds_alternative<NormalizeStep>(each.step);
    });
  }
  // For checks, which leave no number in the pipeline.
  if (name == "peek") return size_tuple(in, plan_.result.size);
  if (name == "size") {
    return in.native(name, [this](In inner, Given /*given*/) {
      reading_.asked_for_size = reading_.asked_for_size || !size_is_fixed(plan_, plan_.steps.size());
      return size_tuple(inner, plan_.result.size);
    });
  }
  using Method = const Pixels* (Pixels::*)(In, Given) const;
  static constexpr std::pair<std::string_view, Method> kMethods[] = {{"redecoded", &Pixels::redecoded},
                                                                     {"resize", &Pixels::resize},
                                                                     {"crop", &Pixels::crop},
                                                                     {"pad", &Pixels::pad},
                                                                     {"rgb", &Pixels::rgb},
                                                                     {"pick", &Pixels::pick},
                                                                     {"gray", &Pixels::gray},
                                                                     {"cast", &Pixels::cast},
                                                                     {"compute", &Pixels::compute},
                                                                     {"clip", &Pixels::clip}};
  for (const auto& row : kMethods) {
    if (row.first != name) continue;
    return in.native(name, [this, method = row.second](In inner, Given given) -> PyValue {
      return const_cast<Pixels*>((this->*method)(inner, given));
    });
  }
  return std::nullopt;
}

}  // namespace shapescope::preprocess
