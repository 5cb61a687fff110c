#include "core/resize/pipeline/read.h"

#include <map>
#include <mutex>
#include <set>

#include "core/resize/pipeline/read/pixels.h"
#include "core/resize/pipeline/read/printed.h"
#include "core/script/library.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope {

// The files of library/, by their names without ".py".
std::span<const EmbeddedFile> embedded_preprocessing();

namespace preprocess {
namespace {

using script::Arguments;
using script::Interpreter;
using script::Node;
using script::Syntax;
using PyValue = script::Value;
using WordPair = std::pair<std::string_view, std::string_view>;

// The files that a package needs, in order.
constexpr WordPair kPackageFiles[] = {{"PIL", "pillow"},
                                      {"cv2", "opencv"},
                                      {"ultralytics", "opencv"},
                                      {"torch", "torch"},
                                      {"torchvision", "torch transforms"},
                                      {"timm", "torch transforms"},
                                      {"printed", "torch transforms"},
                                      {"transformers", "transformers"},
                                      {"tensorflow", "tensorflow"},
                                      {"keras", "tensorflow"},
                                      {"tf_keras", "tensorflow"}};

constexpr WordPair kUsualImports[] = {{"np", "numpy"},
                                      {"tf", "tensorflow"},
                                      {"cv", "cv2"},
                                      {"transforms", "torchvision.transforms"},
                                      {"T", "torchvision.transforms"},
                                      {"v2", "torchvision.transforms.v2"},
                                      {"TF", "torchvision.transforms.functional"},
                                      {"F", "torch.nn.functional"},
                                      {"nn", "torch.nn"},
                                      {"layers", "keras.layers"},
                                      {"plt", "matplotlib.pyplot"}};

// Where a name that the text does not define is looked for.
constexpr std::string_view kUsualModules[] = {"_shapescope",
                                              "torchvision.transforms",
                                              "torchvision.transforms.v2",
                                              "torchvision.transforms._presets",
                                              "torchvision.io",
                                              "timm.data",
                                              "ultralytics.data.augment",
                                              "keras.utils"};

const script::Tree& library_file(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const script::Tree>, std::less<>> trees;
  const std::scoped_lock lock(mutex);
  auto& tree = trees[std::string(name)];
  if (!tree) tree = script::parse_library(embedded_preprocessing(), name);
  return *tree;
}

// Of the picture as np.load() gives it.
std::string array_axes(const ImageDetails& details) {
  if (details.format != ImageFormat::kNpy) return "HWC";
  const char* axes = !details.channel_axis ? "HW" : details.order.channels == ChannelOrder::kFirst ? "CHW" : "HWC";
  return fmt::format("{}{}", details.order.batch ? "N" : "", axes);
}

bool is_part_of_opening(const PipelineStep& step) {
  return std::holds_alternative<RgbStep>(step) || std::holds_alternative<ChannelsStep>(step);
}

// A statement outside all functions that may hold the result, and the variable that then has it.
struct ResultHolder {
  const Node* statement = nullptr;
  std::string variable;
};

class PipelineReader final : public script::Host {
 public:
  PipelineReader(std::string text, std::string_view name, const Picture& picture, const std::stop_token& stop)
      : name_(name), parsed_(script::parse(std::move(text))), reading_{picture}, in_(*this, stop) {}

  ReadPipeline read() {
    if (!parsed_->invalid.empty()) refuse(parsed_->invalid[0]->span.line, parsed_->invalid[0]->text);
    index_text();
    const Node* statement = nullptr;
    try {
      start_library();
      script::Scope& globals = in_.run(tree_);
      refuse_problems(1);
      // A picture that is only opened gives way to a transform that nothing has applied to it.
      std::optional<ReadPipeline> opened;
      for (size_t index = holders_.size(); index-- > 0;) {
        statement = holders_[index].statement;
        if (opened && (statement->kind == Syntax::kExpression || uses_[holders_[index].variable] > 1)) continue;
        const script::Temporarily at(reading_.within, statement);
        const PyValue result = call_library("_result", {value_of(index, globals)});
        refuse_problems(statement->span.line);
        if (result.is_none()) continue;
        ReadPipeline read = finish(result);
        if (!ranges::all_of(read.pipeline.steps, is_part_of_opening)) return read;
        if (!opened) opened = std::move(read);
      }
      if (opened) return *std::move(opened);
    } catch (const script::Stop& stopped) {
      in_.recover(stopped);
      refuse_problems(statement != nullptr ? statement->span.line : 1);
    } catch (const script::TooManySteps&) {
      refuse(1, fmt::format("following this takes more than the limit of {} steps", script::kMaxSteps));
    }
    refuse(1,
           "this text holds no pipeline: it needs a variable with the picture or a transform, a function of the "
           "picture, or the configuration of Hugging Face or timm");
  }

  void load(Interpreter& /*in*/, std::string_view package) override {
    const auto row = ranges::find(kPackageFiles, package, &WordPair::first);
    if (row == std::end(kPackageFiles)) return;
    for (const std::string_view file : split(row->second, ' ')) run_file(file, *in_.make<script::Scope>(shared_));
  }

  std::string usual_import(Interpreter& /*in*/, std::string_view name) override {
    if (is_one_of(name,
                  {"cv2", "numpy", "torch", "torchvision", "timm", "keras", "math", "os", "sys", "PIL", "random"}))
      return std::string(name);
    if (const auto row = ranges::find(kUsualImports, name, &WordPair::first); row != std::end(kUsualImports))
      return std::string(row->second);
    if (name == "Image" || name == "ImageOps") return fmt::format("PIL.{}", name);
    if (mentions(name, "ImageProcessor") || mentions(name, "FeatureExtractor"))
      return fmt::format("transformers.{}", name);
    if (given_->variables.find(name) == nullptr) {
      const PyValue given = call_library("_given", {in_.text(std::string(name)), likely_library()});
      if (!given.is_none()) given_->variables.set(name, given);
    }
    if (given_->variables.find(name) != nullptr) return fmt::format("_given.{}", name);
    for (const std::string_view module : kUsualModules) {
      std::string path = fmt::format("{}.{}", module, name);
      if (in_.imported(path).as<script::Import>() == nullptr) return path;
    }
    return "";
  }

 private:
  [[noreturn]] void refuse(int line, std::string_view message) const {
    fail("{}:{}: {}", printable(name_), line, printable(message));
  }

  // Nothing is passed over: the first thing that was not followed ends the reading.
  void refuse_problems(int line_if_none) const {
    if (in_.problems().empty()) return;
    const script::Problem& problem = in_.problems().front()->problem;
    refuse(problem.line() > 0 ? problem.line() : line_if_none, problem.message);
  }

  // Finds keys and names, and makes a tree in which each bare expression is assigned, so that its value is kept.
  void index_text() {
    for (const Node& node : parsed_->nodes) {
      if (node.kind == Syntax::kKeyword) keys_.emplace(node.text, &node);
      if (node.kind == Syntax::kPair && node[0].kind == Syntax::kText) keys_.emplace(node[0].text, &node);
      if (node.kind == Syntax::kName) ++uses_[node.text];
      if (node.kind == Syntax::kAttribute && is_one_of(node.text, {"resize", "convert", "crop"}))
        calls_pillow_method_ = true;
    }
    tree_.text = parsed_->text;
    Node& root = tree_.nodes.emplace_back(*parsed_->root);
    tree_.root = &root;
    for (const Node*& statement : root.children) {
      if (statement->kind != Syntax::kExpression) {
        list_holders(*statement);
        continue;
      }
      holders_.push_back({statement, fmt::format("value {}", holders_.size())});
      const Node& target = tree_.nodes.emplace_back(Node{.kind = Syntax::kName, .text = holders_.back().variable});
      statement = &tree_.nodes.emplace_back(
          Node{.kind = Syntax::kAssign, .span = statement->span, .children = {&target, statement->children[0]}});
    }
  }

  void list_holders(const Node& statement) {
    if (statement.kind == Syntax::kFunction) {
      // One that the text calls itself is only a helper.
      if (!uses_.contains(statement.text)) holders_.push_back({&statement, statement.text});
    } else if (statement.kind == Syntax::kAssign || statement.kind == Syntax::kAugmented ||
               statement.kind == Syntax::kAnnotated) {
      list_targets(statement, statement[0]);
    } else if (statement.kind != Syntax::kClass) {
      for (const Node* child : statement.children) {
        if (child != nullptr && child->kind >= Syntax::kBlock) list_holders(*child);
      }
    }
  }

  void list_targets(const Node& statement, const Node& target) {
    if (target.kind == Syntax::kName) holders_.push_back({&statement, target.text});
    if (target.kind == Syntax::kSubscript) list_targets(statement, target[0]);
    if (target.kind != Syntax::kTuple && target.kind != Syntax::kList) return;
    for (size_t index = target.children.size(); index-- > 0;) list_targets(statement, target[index]);
  }

  PyValue value_of(size_t index, const script::Scope& globals) {
    const auto held = [&](size_t place) {
      const PyValue* value = globals.variables.find(holders_[place].variable);
      return value != nullptr ? *value : PyValue();
    };
    const auto is_bare = [&](size_t place) { return holders_[place].statement->kind == Syntax::kExpression; };
    if (const auto* function = held(index).as<script::Function>(); function != nullptr && !function->in_library) {
      if (function->parameters().empty() || uses_[holders_[index].variable] > 1) return {};
      return call_library("_called", {held(index), in_.text(function->parameters()[0]->text), likely_library()});
    }
    if (!is_bare(index) || held(index).is_none()) return held(index);
    size_t first = index;
    while (first > 0 && is_bare(first - 1) && held(first - 1).as<script::Text>() == nullptr) --first;
    script::Values values;
    for (size_t place = first; place <= index; ++place) {
      if (!held(place).is_none()) values.push_back(held(place));
    }
    return call_library("_gathered", {in_.list(std::move(values))});
  }

  // Whose picture a text means that does not open one.
  PyValue likely_library() {
    const auto uses = [&](std::initializer_list<const char*> names) {
      return ranges::any_of(names, [&](const char* name) { return uses_.contains(name); });
    };
    if (uses({"cv2", "cv", "LetterBox"})) return in_.text("opencv");
    if (uses({"tf", "tensorflow", "keras", "layers"})) return in_.text("tensorflow");
    const bool has_pillow = uses({"Image", "ImageOps", "transforms", "T", "v2", "Compose"}) || calls_pillow_method_;
    return in_.text(uses({"np", "numpy"}) && !has_pillow ? "numpy" : "pillow");
  }

  PyValue call_library(std::string_view function, script::Values arguments) {
    return in_.call(*shared_->variables.find(function), {std::move(arguments)});
  }

  void run_file(std::string_view file, script::Scope& scope) {
    if (!loaded_files_.emplace(file).second) return;
    scope.variables.set("_names", &scope);
    in_.run_library(library_file(file), scope);
  }

  // _within(transform or key, function) calls the function, whose steps and errors then have that one's line.
  PyValue call_within(const Arguments& given) {
    const Node* node = nullptr;
    if (const auto* transform = given[0].as<script::Instance>()) node = transform->made_at;
    if (const auto* key = given[0].as<script::Text>(); key != nullptr && keys_.contains(key->text))
      node = keys_.at(key->text);
    if (node == nullptr) return in_.call(given[1]);
    const script::Temporarily at(reading_.within, node);
    const script::Temporarily since(reading_.site_then, in_.site());
    try {
      return in_.call(given[1]);
    } catch (const script::Stop& stopped) {
      if (!stopped.unknown->is_listed && placed_.insert(stopped.unknown).second) stopped.unknown->problem.at = node;
      throw;
    }
  }

  void add_note(const std::string& note) {
    constexpr size_t kMostNotes = 20;
    std::string whole = fmt::format("line {}: {}", std::max(reading_.line(in_), 1), printable(note));
    if (notes_.size() < kMostNotes && ranges::count(notes_, whole) == 0) notes_.push_back(std::move(whole));
  }

  void start_library() {
    shared_ = in_.make<script::Scope>(nullptr);
    given_ = in_.make<script::Scope>(nullptr);
    in_.provide("_given", given_);
    const auto define = [&](std::string_view name, const std::function<PyValue(const Arguments&)>& body) {
      in_.define(*shared_, name, [body](Interpreter& /*in*/, const Arguments& given) { return body(given); });
    };
    define("_open", [this](const Arguments& given) { return Pixels::decoded(in_, reading_, given); });
    define("_within", [this](const Arguments& given) { return call_within(given); });
    define("_known", [this](const Arguments& given) { return in_.known(given[0]); });
    define("_float32", [this](const Arguments& given) { return float32_number(in_, in_.number(given[0]).real()); });
    define("_note", [this](const Arguments& given) {
      add_note(in_.string(given[0]));
      return PyValue();
    });
    const ImageDetails& details = reading_.picture.details();
    shared_->variables.set("_has_palette", PyValue::of_bool(details.has_palette));
    // In the order of ImageFormat and of PngGamma.
    static constexpr std::array kFormats{"", "", "png", "jpeg", "bmp", "gif", "ppm", "webp", "avif", "heic", "tiff"};
    static constexpr std::array kGammas{"", "srgb", "other"};
    shared_->variables.set("_file_format", in_.text(kFormats.at(static_cast<size_t>(details.format))));
    shared_->variables.set("_png_gamma", in_.text(kGammas.at(static_cast<size_t>(reading_.picture.png_gamma()))));
    shared_->variables.set("_array_axes", in_.text(array_axes(details)));
    for (const std::string_view file : {"numbers", "arrays", "results"}) run_file(file, *shared_);
    run_file("numpy", *in_.make<script::Scope>(shared_));
  }

  ReadPipeline finish(PyValue result) {
    const script::Values parts = in_.items(result);
    const auto* pixels = parts.size() == 2 ? parts[0].as<Pixels>() : nullptr;
    if (pixels == nullptr) in_.give_up("the result is no picture");
    const std::string& axes = in_.string(parts[1]);
    Pipeline pipeline{.decoding = pixels->decoding(),
                      .order = {.channels = axes.ends_with("CHW") ? ChannelOrder::kFirst : ChannelOrder::kLast,
                                .batch = axes.starts_with('N')},
                      .channel_axis = mentions(axes, "C")};
    for (const StepPlan& step : pixels->plan().steps) pipeline.steps.push_back(step.step);
    if (const std::optional<size_t> cast = first_fragile_cast(pixels->plan())) {
      notes_.push_back(
          fmt::format("line {}: floats from a resize become integers here, so a value on the edge between two may "
                      "differ by 1 from the library's",
                      pixels->lines()[*cast]));
    }
    if (reading_.asked_for_size) pipeline.only_for = pixels->plan().source.size;
    return {.pipeline = std::move(pipeline), .lines = pixels->lines(), .notes = notes_};
  }

  std::string name_;
  std::shared_ptr<const script::Tree> parsed_;
  script::Tree tree_;
  std::vector<ResultHolder> holders_;
  std::map<std::string, const Node*> keys_;  // of dictionaries and of calls, where each first stands
  std::map<std::string, int> uses_;          // of each name, as a target too
  bool calls_pillow_method_ = false;
  std::set<std::string> loaded_files_;
  std::set<const script::Unknown*> placed_;
  std::vector<std::string> notes_;
  script::Scope* shared_ = nullptr;  // what all files of the library see
  script::Scope* given_ = nullptr;   // the names that the text uses and does not define
  Reading reading_;
  Interpreter in_;
};

}  // namespace

ReadPipeline read_pipeline(std::string_view text, std::string_view name, const Picture& picture,
                           const std::stop_token& stop) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    fail("{}:1: the text is in UTF-16; save it as UTF-8", printable(name));
  if (looks_like_image(text)) fail("{}:1: this is an image, not a pipeline", printable(name));
  if (mentions(text, {"\0", 1})) fail("{}:1: this is not text", printable(name));
  if (text.size() > script::kMaxTextBytes)
    fail("{}:1: the text is longer than the limit of {}", printable(name), short_bytes(script::kMaxTextBytes));
  if (mentions(text, "#include <")) fail("{}:1: C++ is not read; only Python and JSON are", printable(name));
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return PipelineReader(printed_transform_as_python(text), name, picture, stop).read();
}

}  // namespace preprocess
}  // namespace shapescope
