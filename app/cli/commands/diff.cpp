#include "core/analysis/diff/diff.h"

#include <array>
#include <ostream>

#include "app/cli/json.h"
#include "app/cli/model_arguments.h"
#include "app/cli/text_table.h"
#include "core/formats/read_model.h"
#include "core/support/text.h"

namespace shapescope::cli {
namespace {

using ModelPair = std::array<std::shared_ptr<const Model>, 2>;
using Bind = void (*)(Bindings&, const Model&, std::string_view);

// A binding need only suit one model, as the other takes its open sizes from that one.
void bind_either(std::array<Bindings, 2>& bindings, const ModelPair& models, Bind bind, const std::string& text,
                 bool to_both) {
  std::vector<std::string> refusals;
  for (size_t side = 0; side < 2; ++side) {
    try {
      bind(bindings[side], *models[side], text);
      if (!to_both) return;
    } catch (const Error& refusal) {
      refusals.emplace_back(refusal.what());
    }
  }
  if (refusals.size() < 2) return;
  if (refusals[0] == refusals[1]) fail("{}", refusals[0]);
  fail("first model: {}. Second model: {}", refusals[0], refusals[1]);
}

std::array<Bindings, 2> bindings_for_pair(const Arguments& arguments, const ModelPair& models) {
  std::array<Bindings, 2> bindings;
  for (Bindings& each : bindings) each.ignore_declared = arguments.has("ignore-declared");
  // Across formats, inputs of one name may still order their axes differently.
  for (const std::string& text : arguments.values("input"))
    bind_either(bindings, models, bind_input, text, models[0]->format == models[1]->format);
  for (const std::string& text : arguments.values("dim")) bind_either(bindings, models, bind_symbol, text, true);
  return bindings;
}

// Input types go to whichever models are DL4J's. If neither is, the first refuses them.
ModelPair read_pair(const Arguments& arguments) {
  const ReadOptions plain{.keep_attributes = false};
  ModelPair models = {read_model(arguments.operands[0], plain), read_model(arguments.operands[1], plain)};
  const ReadOptions typed{.input_types = arguments.values("input-type"), .keep_attributes = false};
  for (size_t side = 0; side < 2 && !typed.input_types.empty(); ++side) {
    if (models[side]->format == "dl4j" || models[1 - side]->format != "dl4j")
      models[side] = read_model(arguments.operands[side], typed);
  }
  return models;
}

Json layer_name_json(const Model& model, LayerId layer) {
  return layer == kNoLayer ? Json() : Json(model.layers[layer].name);
}

Json diff_row_json(const diff::Row& row, const ModelPair& models) {
  Json entry{{"a", layer_name_json(*models[0], row.a)},
             {"b", layer_name_json(*models[1], row.b)},
             {"verdict", diff::name_of(row.verdict)}};
  for (const diff::Difference& each : row.differences)
    entry["differences"].push_back({{"attribute", each.attribute}, {"a", each.a}, {"b", each.b}});
  if (!row.note.empty()) entry["note"] = row.note;
  return entry;
}

void print_diff_json(std::ostream& out, const diff::Comparison& comparison, const ModelPair& models) {
  Json report{{"same", comparison.same()},
              {"first_divergence", nullptr},
              {"summary", comparison.summary},
              {"notes", comparison.notes}};
  for (const char* list : {"pairs", "unpaired", "unchecked", "seen_through"}) report[list] = Json::array();
  for (const diff::Row& row : comparison.rows) {
    using enum diff::Verdict;
    const char* list = row.verdict == kUnpaired      ? "unpaired"
                       : row.verdict == kUnchecked   ? "unchecked"
                       : row.verdict == kSeenThrough ? "seen_through"
                                                     : "pairs";
    report[list].push_back(diff_row_json(row, models));
  }
  if (comparison.first_divergence) {
    diff::Row row = comparison.rows[*comparison.first_divergence];
    if (row.verdict == diff::Verdict::kUnpaired) (row.a == kNoLayer ? row.a : row.b) = row.near;
    report["first_divergence"] = diff_row_json(row, models);
    report["first_divergence"]["why"] = comparison.summary;
  }
  out << json_text(report, 2) << '\n';
}

std::string diff_remark(const diff::Row& row) {
  std::vector<std::string> parts;
  parts.reserve(row.differences.size());
  for (const diff::Difference& each : row.differences)
    parts.push_back(fmt::format("{}: {} against {}", each.attribute, each.a, each.b));
  if (!row.note.empty()) parts.push_back(row.note);
  return join(parts, "; ");
}

void print_diff(std::ostream& out, const diff::Comparison& comparison, const ModelPair& models, bool all) {
  const auto name = [&](size_t side, LayerId layer) {
    return layer == kNoLayer ? "-" : models[side]->layers[layer].name;
  };
  std::vector<TextRow> table{{"first model", "second model", "verdict", ""}};
  for (const diff::Row& row : comparison.rows) {
    if (all || diff::is_finding(row.verdict))
      table.push_back({name(0, row.a), name(1, row.b), std::string(diff::name_of(row.verdict)), diff_remark(row)});
  }
  out << (comparison.same() ? "" : "First divergence: ") << printable(comparison.summary) << "\n\n";
  if (table.size() > (all ? 1 : 2)) {
    write_aligned(out, table);
    out << '\n';
  }
  for (const std::string& note : comparison.notes) out << printable(note) << '\n';
}

int run_diff(const Arguments& arguments, const Console& console) {
  const ModelPair models = read_pair(arguments);
  const std::array<Bindings, 2> bindings = bindings_for_pair(arguments, models);
  const diff::Comparison comparison = diff::compare(infer(models[0], bindings[0]), infer(models[1], bindings[1]));
  if (arguments.has("json")) {
    print_diff_json(console.out, comparison, models);
  } else {
    print_diff(console.out, comparison, models, arguments.has("all"));
  }
  return comparison.same() ? kExitFine : kExitFinding;
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .usage = "MODEL_A MODEL_B [BINDINGS] [--all] [--json]",
          .summary = "Finds the first layer at which two models differ, in any formats",
          .least_operands = 2,
          .most_operands = 2,
          .options = with_binding_options(
              {{"all", "", "Lists every layer, not only those that differ"}, {"json", "", "Prints JSON"}}),
          .run = run_diff};
}

}  // namespace shapescope::cli
