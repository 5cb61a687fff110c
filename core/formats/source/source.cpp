#include "core/formats/source/source.h"

#include "core/formats/source/keras.h"
#include "core/formats/source/library.h"
#include "core/formats/source/networks.h"
#include "core/support/os/file.h"
#include "core/support/os/paging.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope {
namespace source {
namespace {

constexpr size_t kMostListedProblems = 10;

struct UsualImport {
  std::string_view name;
  std::string_view path;
};

constexpr UsualImport kUsualImports[] = {{"torch", "torch"},
                                         {"nn", "torch.nn"},
                                         {"F", "torch.nn.functional"},
                                         {"init", "torch.nn.init"},
                                         {"Tensor", "torch.Tensor"},
                                         {"keras", "keras"},
                                         {"tf", "tensorflow"},
                                         {"layers", "keras.layers"},
                                         {"models", "keras.models"},
                                         {"math", "math"},
                                         {"np", "numpy"},
                                         {"copy", "copy"},
                                         {"OrderedDict", "collections.OrderedDict"},
                                         {"partial", "functools.partial"},
                                         {"dataclass", "dataclasses.dataclass"}};

constexpr std::string_view kSignsOfTorch[] = {"torch", "Linear(", "Conv2d(", "Conv1d(", "def forward"};

class SourceReader final : public script::Host {
 public:
  SourceReader(std::shared_ptr<const script::Tree> tree, std::string file, const ReadOptions& options)
      : tree_(std::move(tree)),
        file_(std::move(file)),
        options_(options),
        in_(*this, options.stop),
        is_torch_text_(
            ranges::any_of(kSignsOfTorch, [&](std::string_view sign) { return mentions(tree_->text, sign); })) {}

  NetworkText read(bool is_printed) try {
    script::Scope& globals = in_.run(*tree_);
    std::vector<Network> networks = find_networks(in_, *tree_, globals, kinds(), options_.entry_point);
    if (is_printed) networks = printed_networks(networks[0]);
    EntryPoints offered = entry_points_of(networks);
    Instance& network = *networks[offered.chosen].object;

    NetworkText text{.tree = tree_, .is_printed = is_printed};
    Model model = is_of_torch(network) ? torch_model(network, text) : keras_->model_of(network);
    text.calls.resize(model.layers.size());
    if (offered.offers_choice()) model.entry_points = std::move(offered);
    warn_of_the_rest(globals);
    model.diagnostics.insert(model.diagnostics.end(), diagnostics_.begin(), diagnostics_.end());
    in_.renew_steps();
    if (is_of_torch(network) && !is_printed) text.constructions = constructions_in(*torch_, network);
    text.model = std::make_shared<const Model>(std::move(model));
    return text;
  } catch (const script::Stop& stopped) {
    refuse_for(stopped.unknown->problem);
  }

  void load(Interpreter& in, std::string_view package) override {
    // A relative import has no package.
    const bool builds_on_torch = is_one_of(package, {"einops", "timm", "torchvision", ""}) && is_torch_text_;
    if (!torch_ && (builds_on_torch ||
                    is_one_of(package, {"torch", "torchinfo", "torchsummary", "lightning", "pytorch_lightning"})))
      torch_.emplace(in, options_, file_);
    if (builds_on_torch) torch_->provide_packages();
    if (!keras_ && is_one_of(package, {"keras", "tensorflow", "tf_keras"})) keras_.emplace(in, options_, file_);
  }

  std::string usual_import(Interpreter& in, std::string_view name) override {
    const UsualImport* usual = ranges::find(kUsualImports, name, &UsualImport::name);
    if (usual != std::end(kUsualImports)) return std::string(usual->path);
    // Keras code imports its classes one by one.
    if (name[0] < 'A' || name[0] > 'Z') return "";
    const std::string path = fmt::format("{}.{}", is_torch_text_ ? "torch.nn" : "keras.layers", name);
    return in.imported(path).as<script::Import>() == nullptr ? path : "";
  }

  PyValue stand_in(Interpreter& /*in*/, script::Unknown* unknown, const Arguments& arguments) override {
    if (torch_ && torch_->is_following()) return torch_->stand_in(unknown, arguments);
    return keras_ ? keras_->stand_in(unknown, arguments) : unknown;
  }

  script::Class* stand_in_base(Interpreter& in, const script::Class& derived) override {
    return derived.find("forward") == nullptr ? nullptr : in.imported("torch.nn.Module").as<script::Class>();
  }

 private:
  bool is_of_torch(Instance& part) const { return torch_ && torch_->as_module(&part) != nullptr; }

  NetworkKinds kinds() const {
    const auto as_part = [this](PyValue value) {
      Instance* module = torch_ ? torch_->as_module(value) : nullptr;
      return module == nullptr && keras_ ? keras_->as_layer(value) : module;
    };
    const auto is_network_class = [this](const script::Class& type) {
      return (torch_ && type.derives_from(torch_->module_class())) || (keras_ && keras_->is_model_class(type));
    };
    return {.as_part = as_part, .is_network_class = is_network_class, .has_example = [this](const Instance& part) {
              return torch_ && torch_->example_call(&part) != nullptr;
            }};
  }

  Model torch_model(Instance& network, NetworkText& text) {
    const Torch::Followed followed = follow_network(*torch_, network, options_);
    Trace& trace = *followed.trace;
    ModelBuilder& builder = trace.builder();
    builder.add_fact("Framework", "PyTorch");
    builder.add_fact("Class", network.of->name);
    const std::set<const Instance*> parts = parts_of(network, kinds());
    for (const script::Unknown* each : in_.problems()) {
      // A module whose __init__ fails never becomes a part.
      const Instance* within = each->problem.within;
      while (within != nullptr && within->spoiled != nullptr) within = within->maker;
      if (!torch_->arose_in_example(each) && parts.contains(within)) report(trace, *each);
    }
    for (const script::Unknown* each : followed.problems) report(trace, *each);
    if (!followed.returns_tensors && diagnostics_.empty())
      add_diagnostic(Severity::kWarning, line_of_forward(network), "forward() returns no tensor");
    for (const script::Node* invalid : tree_->invalid) {
      if (trace.was_reported(invalid)) reported_.insert(invalid);
    }
    text.calls = trace.calls();
    text.module_calls = followed.module_calls;
    text.example = torch_->example_site(&network);
    text.definition = network.of->in_library ? nullptr : network.of->definition;
    return *builder.finish();
  }

  // Of a printed class, only the Sequentials tell how their layers are joined.
  std::vector<Network> printed_networks(const Network& whole) const {
    const auto is_chain = [](const Instance* module) {
      return module != nullptr && module->of->find("_lists_modules");
    };
    if (is_chain(whole.object)) return {whole};
    std::vector<Network> chains;
    for (const script::Table::Entry& entry : whole.object->attributes.entries()) {
      if (Instance* child = torch_->as_module(entry.value); is_chain(child)) chains.push_back({entry.name, child});
    }
    if (chains.empty()) {
      fail("a printed {} lists its layers, but not how forward() joins them; paste the class itself",
           whole.object->of->name);
    }
    return chains;
  }

  EntryPoints entry_points_of(const std::vector<Network>& networks) const {
    EntryPoints offered{.kind = EntryPoints::Kind::kFunction};
    for (const Network& network : networks) {
      EntryPoint& added = offered.all.emplace_back(EntryPoint{.name = network.name});
      for (const std::string& name : input_names(*network.object, is_of_torch(*network.object) ? "forward" : "call"))
        added.inputs.push_back({name, name});
      added.outputs.push_back({"output", ""});
    }
    offered.chosen = choose_entry_point(offered, options_.entry_point, {});
    return offered;
  }

  static int32_t line_of_forward(const Instance& network) {
    const auto* forward = network.of->find("forward")->as<script::Function>();
    return forward != nullptr && !forward->in_library ? forward->definition->span.line : line_of(network);
  }

  void add_diagnostic(Severity severity, int32_t line, std::string_view message) {
    std::string text = fmt::format("{}: {}.", place_text(file_, line), message);
    if (diagnostics_.size() < kMostListedProblems && ranges::count(diagnostics_, text, &Diagnostic::message) == 0)
      diagnostics_.push_back({.severity = severity, .message = std::move(text)});
  }

  // An error counts even where no tensor passes through it.
  void report(Trace& trace, const script::Unknown& unknown) {
    if (unknown.problem.is_error() && trace.note_reported(&unknown))
      add_diagnostic(Severity::kError, unknown.problem.line(), unknown.problem.message);
  }

  void warn_of_the_rest(const script::Scope& globals) {
    const PyValue* named = globals.variables.find("model");
    if (const auto* lost = named != nullptr ? named->as<script::Unknown>() : nullptr) {
      add_diagnostic(Severity::kWarning, lost->problem.line(),
                     lost->problem.message + ", so `model` may differ from the network that is shown");
    }
    for (const script::Node* invalid : tree_->invalid) {
      if (!reported_.contains(invalid))
        add_diagnostic(Severity::kWarning, invalid->span.line, invalid->text + ", so that part is left out");
    }
  }

  std::shared_ptr<const script::Tree> tree_;
  std::string file_;
  const ReadOptions& options_;
  Interpreter in_;
  bool is_torch_text_;
  std::optional<Torch> torch_;
  std::optional<Keras> keras_;
  std::vector<Diagnostic> diagnostics_;
  std::set<const script::Node*> reported_;  // the statements of bad syntax that are errors of the network
};

}  // namespace

const script::Tree& library_tree(std::string_view name) {
  static const auto kTrees = [] {
    std::map<std::string_view, std::shared_ptr<const script::Tree>> trees;
    for (const EmbeddedFile& file : embedded_frameworks())
      trees.emplace(file.name, script::parse_library(embedded_frameworks(), file.name));
    return trees;
  }();
  return *kTrees.at(name);
}

bool recognizes(std::string_view bytes) {
  const std::string_view head = paged_in(bytes.substr(0, script::kMaxTextBytes + 1));
  const auto is_binary = [](char letter) { return letter >= 0 && letter < ' ' && (letter < '\t' || letter > '\r'); };
  if (ranges::any_of(head.substr(0, 1024), is_binary) || trimmed(head).find_first_of("<{") == 0) return false;
  const size_t fenced = head.find('\n', head.find("```"));
  if (fenced != std::string_view::npos && trimmed(head.substr(fenced)).starts_with('{')) return false;
  return ranges::any_of(std::array{"nn.", "Sequential(", "import torch", "from torch", "keras", "layers.", "Dense(",
                                   "def forward", "(\n  (", "(\r\n  ("},
                        [&](std::string_view sign) { return mentions(head, sign); });
}

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options) {
  return read_network_text(std::string(file.bytes.substr(0, script::kMaxTextBytes + 1)), file_name_of(file.path),
                           options)
      .model;
}

}  // namespace source

NetworkText read_network_text(std::string text, const std::string& file, const ReadOptions& options) {
  std::optional<std::string> printed = source::printed_as_python(text);
  const bool is_printed = printed.has_value();
  return source::SourceReader(script::parse(is_printed ? *std::move(printed) : std::move(text)), file, options)
      .read(is_printed);
}

}  // namespace shapescope
