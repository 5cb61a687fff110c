#include <map>

#include "app/cli/outcomes.h"
#include "app/flags/model_arguments.h"
#include "app/python/calls.h"
#include "core/report/accepted_sizes.h"
#include "core/report/module_table.h"
#include "core/support/text.h"

namespace shapescope::python {
namespace {

// By the input's name, which is empty for a model's only input.
using GivenFeeds = std::vector<std::pair<std::string, GivenArray>>;

// A command's arguments, with the models and arrays that it names in memory. The caller keeps those alive.
class Invocation {
 public:
  Invocation(const std::vector<GivenFile>& models, const PythonFlags& options, const GivenFeeds& feeds = {})
      : arguments{.options = options}, feeds_(feeds) {
    for (const auto& [name, bytes] : models) {
      arguments.operands.emplace_back(view_of(name));
      if (bytes) files_[arguments.operands.back()] = view_of(*bytes);
    }
    for (size_t place = 0; place < feeds.size(); ++place) {
      const std::string& input = feeds[place].first;
      arguments.options.emplace_back("feed", fmt::format("{}{}{}", input, input.empty() ? "" : "=", place));
    }
  }

  flags::Caller caller(const std::stop_token& stop) const {
    return {.model =
                [this, stop](const std::string& name, ReadOptions options) {
                  options.stop = stop;
                  return model(name, options);
                },
            .array = [this](const std::string& place) { return array(feeds_.at(std::stoul(place)).second); },
            .stop = stop};
  }

  flags::Arguments arguments;

 private:
  std::shared_ptr<const Model> model(const std::string& name, const ReadOptions& options) const {
    const auto file = files_.find(name);
    if (file == files_.end()) return read_model(name, options);
    if (file->second.empty()) fail("{} is empty", name);
    try {
      return read_model_bytes(file->second, options);
    } catch (const Error& error) {
      fail("{}: {}", name, error.what());
    }
  }

  static Array array(const GivenArray& given) {
    using enum ElementType;
    const ElementType type = element_type_of(given);
    const Integers sizes(given.shape_ptr(), given.shape_ptr() + given.ndim());
    if (type == kFloat32 || type == kFloat64 || type == kInt64)
      return Array::borrowed(type, sizes, {std::make_shared<GivenArray>(given), given.data()});
    return decoded_array({static_cast<const char*>(given.data()), given.nbytes()}, type, sizes);
  }

  std::map<std::string, std::string_view> files_;
  GivenFeeds feeds_;
};

// A tuple of the elements as they are carried and the name of their own type; or a list of such things.
nb::object python_value(const Array& array) {
  if (!array.is_tensor()) {
    nb::list items;
    for (const Array& item : array.items()) items.append(python_value(item));
    return std::move(items);
  }
  const auto kept = std::make_shared<Array>(array);
  const ElementType carried = array.carrier() == Carrier::kFloat    ? ElementType::kFloat32
                              : array.carrier() == Carrier::kDouble ? ElementType::kFloat64
                                                                    : ElementType::kInt64;
  return nb::make_tuple(numpy_view(kept->writable_bytes(), carried, array.sizes(), kept),
                        python_text(name_of(array.type())));
}

Inference infer_given(const GivenFile& model, const PythonFlags& options) {
  const Invocation given({model}, options);
  Inference inference;
  interruptibly([&](const std::stop_token& stop) {
    const flags::Arguments& arguments = given.arguments;
    inference = flags::infer_from(arguments, arguments.operands[0], arguments.has("file-weights"), given.caller(stop));
  });
  return inference;
}

// The arrays by name, or None after a shape error; and the notes, or that error.
nb::tuple run_given(const GivenFile& model, const PythonFlags& options, const GivenFeeds& feeds) {
  const Invocation given({model}, options, feeds);
  Remarks remarks;
  std::optional<cli::RunOutcome> outcome;
  interruptibly([&](const std::stop_token& stop) {
    outcome = cli::run_outcome(given.arguments, remarks.console, given.caller(stop));
  });
  if (!outcome) return nb::make_tuple(nb::none(), python_text(remarks.text.view()));
  nb::dict arrays;
  for (const auto& [name, array] : outcome->arrays) arrays[python_text(name)] = python_value(array);
  return nb::make_tuple(arrays, python_text(outcome->notes));
}

cli::DiffOutcome diff_given(const GivenFile& a, const GivenFile& b, const PythonFlags& options,
                            const GivenFeeds& feeds) {
  const Invocation given({a, b}, options, feeds);
  Remarks remarks;
  cli::DiffOutcome outcome;
  interruptibly([&](const std::stop_token& stop) {
    outcome = cli::diff_outcome(given.arguments, remarks.console, given.caller(stop));
  });
  return outcome;
}

nb::str shapes_table(const Inference& inference, int depth, bool all, size_t columns, size_t lines) {
  return printed([&](std::ostream& out) {
    report::print_module_table(out, inference, {}, {depth, all}, {.columns = columns, .lines = lines});
  });
}

nb::str shapes_json(const Inference& inference) {
  return printed([&](std::ostream& out) { report::print_shapes_json(out, inference, {}); });
}

nb::str findings_text(const Inference& inference) {
  return printed([&](std::ostream& out) { report::Findings(inference).print(out); });
}

nb::str accepted_text(const Inference& inference) {
  return printed([&](std::ostream& out) { report::print_accepted(out, inference, accepted_sizes(inference)); });
}

nb::str accepted_json(const Inference& inference) {
  return printed([&](std::ostream& out) {
    report::print_accepted_json(out, inference, accepted_sizes(inference), report::Findings(inference));
  });
}

nb::str explanation_text(const Inference& inference, const std::string& name) {
  return printed([&](std::ostream& out) { cli::print_named_explanation(out, inference, name); });
}

nb::bytes drawing_bytes(const Inference& inference, const PythonFlags& options) {
  std::string file;
  interruptibly([&](const std::stop_token&) { file = cli::drawing_of(inference, {.options = options}); });
  return nb::bytes(file.data(), file.size());
}

}  // namespace

void define_model_functions(nb::module_& module) {
  nb::class_<Inference>(module, "Inference")
      .def("has_error", &Inference::has_error)
      .def("table", shapes_table)
      .def("json", shapes_json)
      .def("findings", findings_text)
      .def("accepted_text", accepted_text)
      .def("accepted_json", accepted_json)
      .def("explanation", explanation_text)
      .def("drawing", drawing_bytes);
  nb::class_<cli::DiffOutcome>(module, "Diff")
      .def_ro("same", &cli::DiffOutcome::same)
      .def("text", [](const cli::DiffOutcome& outcome,
                      bool all) { return printed([&](std::ostream& out) { outcome.print(out, all); }); })
      .def("json", [](const cli::DiffOutcome& outcome) { return printed(outcome.print_json); });
  module.def("infer", infer_given);
  module.def("run", run_given);
  module.def("diff", diff_given);
}

}  // namespace shapescope::python
