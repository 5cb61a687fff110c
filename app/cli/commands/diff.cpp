#include "core/diff/diff.h"
#include "app/cli/command.h"

#include <array>
#include <ostream>

#include "app/flags/entry_points.h"
#include "app/flags/model_arguments.h"
#include "core/formats/read_model.h"
#include "core/report/json.h"
#include "core/report/text_table.h"
#include "core/support/text.h"

namespace shapescope::cli {
namespace {

using ModelPair = std::array<std::shared_ptr<const Model>, 2>;
// Input types go to whichever models are DL4J's. If neither is, the first refuses them.
ModelPair read_pair(const Arguments& arguments, const EntryPointPair& entry_points = {}) {
  ModelPair models;
  for (size_t side = 0; side < 2; ++side)
    models[side] = read_model(arguments.operands[side],
                              {.keep_attributes = false, .keep_settings = true, .entry_point = entry_points[side]});
  const ReadOptions typed{
      .input_types = arguments.values("input-type"), .keep_attributes = false, .keep_settings = true};
  for (size_t side = 0; side < 2 && !typed.input_types.empty(); ++side) {
    if (models[side]->format == "dl4j" || models[1 - side]->format != "dl4j")
      models[side] = read_model(arguments.operands[side], typed);
  }
  return models;
}

report::Json layer_name_json(const Model& model, LayerId layer) {
  return layer == kNoLayer ? report::Json() : report::Json(model.layers[layer].name);
}

report::Json diff_row_json(const diff::Row& row, const ModelPair& models) {
  report::Json entry{{"a", layer_name_json(*models[0], row.a)},
                     {"b", layer_name_json(*models[1], row.b)},
                     {"verdict", diff::name_of(row.verdict)}};
  for (const diff::Difference& each : row.differences)
    entry["differences"].push_back({{"attribute", each.attribute}, {"a", each.a}, {"b", each.b}});
  if (!row.note.empty()) entry["note"] = row.note;
  return entry;
}

report::Json port_pair_json(const diff::PortPair& pair) {
  const auto port = [](const std::optional<diff::PortOfModel>& own) {
    if (!own) return report::Json();
    return report::Json{{"name", own->name}, {"index", own->place}, {"shape", own->shape}, {"unused", own->unused}};
  };
  report::Json entry{{"a", port(pair.a)}, {"b", port(pair.b)}};
  if (!pair.a || !pair.b) return entry;
  entry["paired_by"] = pair.by_name ? "name" : "structure";
  entry["layout"] = diff::name_of(pair.layout);
  if (!pair.order.empty()) entry["permutation"] = pair.order;
  entry["reordered"] = pair.reordered;
  return entry;
}

void print_diff_json(std::ostream& out, const diff::Comparison& comparison, const ModelPair& models) {
  report::Json report{{"same", comparison.same()},
                      {"first_divergence", nullptr},
                      {"summary", comparison.summary},
                      {"notes", comparison.notes}};
  for (const char* list : {"inputs", "outputs", "pairs", "unpaired", "unchecked", "seen_through"})
    report[list] = report::Json::array();
  for (const diff::PortPair& pair : comparison.ports)
    report[pair.kind == diff::PortPair::Kind::kInput ? "inputs" : "outputs"].push_back(port_pair_json(pair));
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
    if (row.near != kNoLayer) (row.a == kNoLayer ? row.a : row.b) = row.near;
    report["first_divergence"] = diff_row_json(row, models);
    report["first_divergence"]["why"] = comparison.summary;
  }
  out << report::json_text(report, 2) << '\n';
}

std::string diff_remark(const diff::Row& row) {
  std::vector<std::string> parts;
  parts.reserve(row.differences.size());
  for (const diff::Difference& each : row.differences)
    parts.push_back(fmt::format("{}: {} against {}", each.attribute, each.a, each.b));
  if (!row.note.empty()) parts.push_back(row.note);
  return join(parts, "; ");
}

void print_port_pairs(std::ostream& out, const std::vector<diff::PortPair>& pairs) {
  std::vector<report::TextRow> table{{"", "first model", "second model", ""}};
  for (const diff::PortPair& pair : pairs) {
    table.push_back({pair.kind == diff::PortPair::Kind::kInput ? "input" : "output",
                     pair.a ? diff::describe(*pair.a) : "-", pair.b ? diff::describe(*pair.b) : "-",
                     diff::remark_on(pair)});
  }
  report::write_aligned(out, table);
  out << '\n';
}

void print_diff(std::ostream& out, const diff::Comparison& comparison, const ModelPair& models, bool all) {
  const auto name = [&](size_t side, LayerId layer) {
    return layer == kNoLayer ? "-" : models[side]->layers[layer].name;
  };
  std::vector<report::TextRow> table{{"first model", "second model", "verdict", ""}};
  for (const diff::Row& row : comparison.rows) {
    if (all || diff::is_finding(row.verdict))
      table.push_back({name(0, row.a), name(1, row.b), std::string(diff::name_of(row.verdict)), diff_remark(row)});
  }
  out << (comparison.same() ? "" : "First divergence: ") << printable(comparison.summary) << "\n\n";
  if (table.size() > (all ? 1 : 2)) {
    report::write_aligned(out, table);
    out << '\n';
  }
  print_port_pairs(out, comparison.ports);
  for (const std::string& note : comparison.notes) out << printable(note) << '\n';
}

int run_diff(const Arguments& arguments, const Console& console) {
  const ModelPair defaults = read_pair(arguments);
  ModelPair models;
  diff::Comparison comparison;
  std::vector<EntryPointPair> compared;
  for (const EntryPointPair& entry_points : entry_points_to_compare(arguments, *defaults[0], *defaults[1])) {
    models = entry_points == EntryPointPair{} ? defaults : read_pair(arguments, entry_points);
    const std::array<Bindings, 2> bindings = bindings_for_pair(arguments, *models[0], *models[1]);
    comparison = diff::compare(infer(models[0], bindings[0]), infer(models[1], bindings[1]));
    compared.push_back(entry_points);
    if (!comparison.same()) break;
  }
  for (std::string& note : entry_point_notes(compared, *defaults[0], *defaults[1]))
    comparison.notes.push_back(std::move(note));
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
          .summary = "Find the first layer at which two models differ, in any formats",
          .least_operands = 2,
          .most_operands = 2,
          .options = with_binding_options(
              {{"all", "", "List every layer, not only those that differ"}, {"json", "", "Print JSON"}}),
          .run = run_diff};
}

}  // namespace shapescope::cli
