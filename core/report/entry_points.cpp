#include "core/report/entry_points.h"

#include "core/support/text.h"

namespace shapescope::report {
namespace {

Json ports_json(const std::vector<Port>& ports) {
  Json tensors = Json::object();
  for (const Port& port : ports) tensors[port.name] = port.tensor;
  return tensors;
}

}  // namespace

std::vector<TextRow> entry_point_rows(const Model& model) {
  const EntryPoints& offered = model.entry_points;
  std::vector<TextRow> rows;
  for (size_t place = 0; offered.offers_choice() && place < offered.all.size(); ++place) {
    const EntryPoint& each = offered.all[place];
    rows.push_back({offered.kind == EntryPoints::Kind::kSignature ? "Signature" : "Function", each.name,
                    ports_text(each),
                    place == offered.chosen ? "shown" : fmt::format("--{} {}", name_of(offered.kind), each.name)});
  }
  return rows;
}

Json entry_points_json(const Model& model) {
  const EntryPoints& offered = model.entry_points;
  Json list = Json::array();
  for (size_t place = 0; place < offered.all.size(); ++place) {
    const EntryPoint& each = offered.all[place];
    list.push_back({{"name", each.name},
                    {"shown", place == offered.chosen},
                    {"inputs", ports_json(each.inputs)},
                    {"outputs", ports_json(each.outputs)}});
  }
  return list;
}

}  // namespace shapescope::report
