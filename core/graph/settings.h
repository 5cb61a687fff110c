#pragma once

#include <map>
#include <set>

#include "core/graph/model.h"

// A layer's steps say what gives its shapes, and not always all that it computes. So that `diff` overlooks nothing, a
// reader that is asked to also states every setting in the file. Its table names those that need no comparing; a
// setting that no table knows is kept.
namespace shapescope {

struct LayerSetting {
  enum class Role : uint8_t {
    kUnknown,     // the reader does not know what it means
    kNotCarried,  // it changes the values, and the steps do not show it
    kCarried,     // the steps show it, though perhaps not to the last digit
    kPrecision,   // it only says how values are rounded
  };
  std::string name;
  std::string value;                 // whole, or ending in a digest of the whole; lists have ", " between the items
  std::optional<std::string> usual;  // the default, if there is one and it is known
  Role role = Role::kUnknown;

  // Whether the steps alone would tell of another computation.
  bool is_beyond_steps() const { return role == Role::kUnknown || role == Role::kNotCarried; }
};

// Without those at their defaults.
std::span<const LayerSetting> settings_of(const Model& model, LayerId layer);

// Only SettingTable::state() writes these, and it needs a Model that is not const.
struct ModelSettings {
  ModelSettings& operator=(const ModelSettings&) = delete;

 private:
  friend class SettingTable;
  friend std::span<const LayerSetting> settings_of(const Model& model, LayerId layer);

  std::vector<std::vector<LayerSetting>> by_layer_;
};

// The names that the translation of one layer has asked for. What it never asked for, its steps cannot show.
class AskedNames {
 public:
  explicit AskedNames(bool wanted) : wanted_(wanted) {}

  bool wanted() const { return wanted_; }
  void note(std::string_view name) {
    if (wanted_) names_.emplace(name);
  }
  void note_position(size_t position) {
    if (wanted_) names_.insert(name_of_position(position));
  }
  bool has(std::string_view name) const { return names_.contains(name); }
  void clear() { names_.clear(); }

  static std::string name_of_position(size_t position) { return fmt::format("argument {}", position + 1); }

 private:
  bool wanted_;
  std::set<std::string, std::less<>> names_;
};

// `operators` has spaces between the names, and is "*" for all. Each of the `words` is a setting's name, which may
// start or end with *, then perhaps "=DEFAULT", with commas between the items of a list. A mark may come first:
//   none  kNotCarried
//   +     kCarried
//   %     kPrecision
//   ~     not kept: it changes no result, or `diff` compares its effect, which has several spellings
//   ^     as ~ if the translation asked for it, and otherwise kNotCarried
// A default of "1..." is a list of any length.
struct SettingRow {
  std::string_view operators;
  std::string_view words;
};

// A setting as a reader finds it.
struct FoundSetting {
  std::string_view op;
  std::string_view name;
  std::string value;
  bool asked = false;                // without a row, such a setting is kCarried and any other kUnknown
  std::string_view prefix;           // of a setting inside another: "layer."
  std::optional<std::string> usual;  // the default, unless a row gives one
};

class SettingTable {
 public:
  explicit SettingTable(std::span<const SettingRow> rows);

  bool knows(std::string_view op, std::string_view name) const { return find(op, name) != nullptr; }
  void state(Model& model, LayerId layer, FoundSetting found) const;

 private:
  struct Rule {
    char mark = ' ';
    std::optional<std::string> usual;
    bool repeats = false;  // `usual` is one item
  };
  struct Rules {
    std::map<std::string_view, Rule> by_name;
    std::vector<std::pair<std::string_view, Rule>> by_pattern;
  };

  const Rule* find(std::string_view op, std::string_view name) const;

  std::map<std::string_view, Rules> by_operator_;
};

// One spelling for each number, whether a file has it as a whole number, a float32 or a float64.
std::string setting_text(double number);
std::string setting_text(std::span<const double> numbers);
// The elements of a tensor that has them.
std::string setting_text(const Scalars& elements);
// "#" and 16 hexadecimal digits.
std::string digest_text(std::string_view bytes);

// Whether each recurrent step of the layer names its activations. True if it has none.
bool names_its_activations(const Layer& layer);

}  // namespace shapescope
