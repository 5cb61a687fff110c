#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>
#include <utility>

#include "core/formats/common/json.h"
#include "core/formats/dl4j/setting.h"
#include "core/formats/dl4j/strict_text.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope::dl4j {
namespace {

using SettingKind = Setting::Kind;

// Grows the tree from either parser's events, so the limits hold before anything large or deep exists.
class SettingTree {
 public:
  void name_next(std::string key) { key_ = std::move(key); }
  bool awaits_key() const { return !open_.empty() && open_.back().kind == SettingKind::kMap && !key_; }

  void open(SettingKind kind) {
    if (open_.size() > kMostNesting) fail("the configuration nests deeper than the limit of {}", kMostNesting);
    if (++count_ > kMostSettings) fail("the configuration has more than the limit of {} values", kMostSettings);
    open_.push_back({.kind = kind, .key = std::exchange(key_, std::nullopt).value_or("")});
  }
  Setting& close() {
    Setting value = std::move(open_.back());
    open_.pop_back();
    return open_.empty() ? root_ = std::move(value) : open_.back().children.emplace_back(std::move(value));
  }
  Setting& add(SettingKind kind, std::string text = "") {
    open(kind);
    open_.back().text = std::move(text);
    return close();
  }

  Setting take() { return std::move(root_); }

 private:
  Setting root_;
  std::vector<Setting> open_;
  std::optional<std::string> key_;
  size_t count_ = 0;
};

class JsonEvents : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit JsonEvents(SettingTree& tree) : tree_(tree) {}

  bool null() override { return add(SettingKind::kNull, ""); }
  bool boolean(bool value) override { return add(SettingKind::kScalar, value ? "true" : "false"); }
  bool number_integer(int64_t value) override { return add(SettingKind::kScalar, std::to_string(value)); }
  bool number_unsigned(uint64_t value) override { return add(SettingKind::kScalar, std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) override { return add(SettingKind::kScalar, text); }
  bool string(std::string& text) override { return add(SettingKind::kScalar, text); }
  bool binary(binary_t& /*bytes*/) override { return null(); }
  bool start_object(size_t /*size*/) override { return open(SettingKind::kMap); }
  bool start_array(size_t /*size*/) override { return open(SettingKind::kList); }
  bool end_array() override { return end_object(); }
  bool end_object() override {
    tree_.close();
    return true;
  }
  bool key(std::string& text) override {
    tree_.name_next(text);
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/, const nlohmann::json::exception& error) override {
    fail_on_json("the configuration is not valid JSON", error);
  }

 private:
  bool add(SettingKind kind, std::string text) {
    tree_.add(kind, std::move(text));
    return true;
  }
  bool open(SettingKind kind) {
    tree_.open(kind);
    return true;
  }

  SettingTree& tree_;
};

class YamlEvents : public YAML::EventHandler {
 public:
  explicit YamlEvents(SettingTree& tree) : tree_(tree) {}

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    require_value(mark);
    remember(anchor, tree_.add(SettingKind::kNull));
  }
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    if (tree_.awaits_key()) {
      tree_.name_next(text);
    } else {
      remember(anchor, tree_.add(SettingKind::kScalar, text));
    }
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    require_value(mark);
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) fail("the YAML alias on line {} refers to a value that contains it", mark.line + 1);
    charge(found->second);
    replay(found->second);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(SettingKind::kList, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(SettingKind::kMap, mark, anchor);
    // "?" and "!" stand for no tag.
    if (tag.size() <= 1 || tag.starts_with("tag:yaml.org")) return;
    tree_.name_next("@class");
    tree_.add(SettingKind::kScalar, tag.substr(tag.starts_with('!') ? 1 : 0));
  }
  void OnSequenceEnd() override { OnMapEnd(); }
  void OnMapEnd() override {
    remember(open_anchors_.back(), tree_.close());
    open_anchors_.pop_back();
  }

 private:
  void require_value(const YAML::Mark& mark) const {
    if (tree_.awaits_key()) fail("the YAML key on line {} is not plain text", mark.line + 1);
  }
  void open(SettingKind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    require_value(mark);
    tree_.open(kind);
    open_anchors_.push_back(anchor);
  }
  void charge(const Setting& value) {
    copied_ += 1 + value.key.size() + value.text.size();
    if (copied_ > kMostAliased) fail("YAML aliases copy more than the limit of {} values and letters", kMostAliased);
    for (const Setting& child : value.children) charge(child);
  }
  void remember(YAML::anchor_t anchor, const Setting& value) {
    if (anchor == YAML::NullAnchor) return;
    charge(value);
    anchored_[anchor] = value;
  }
  void replay(const Setting& value) {
    tree_.open(value.kind);
    for (const Setting& child : value.children) {
      if (value.kind == SettingKind::kMap) tree_.name_next(child.key);
      replay(child);
    }
    tree_.close().text = value.text;
  }

  SettingTree& tree_;
  std::vector<YAML::anchor_t> open_anchors_;
  std::map<YAML::anchor_t, Setting> anchored_;
  size_t copied_ = 0;
};

void check_text_size(std::string_view text, size_t most, std::string_view syntax) {
  if (text.size() > most) {
    fail("the configuration is larger than the limit of {} for {}", short_bytes(static_cast<double>(most)), syntax);
  }
}

void parse_yaml_into(SettingTree& tree, std::string_view text) {
  std::istringstream stream{strict_yaml(text)};
  YamlEvents events(tree);
  try {
    YAML::Parser(stream).HandleNextDocument(events);
  } catch (const YAML::Exception& error) {
    fail("the configuration is not valid YAML: line {}: {}", error.mark.line + 1, printable(error.msg));
  }
}

}  // namespace

Setting parse_settings(std::string_view text) {
  SettingTree tree;
  text = without_wrapping(text);
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start != std::string_view::npos && (text[start] == '{' || text[start] == '/')) {
    check_text_size(text, kMostJsonBytes, "JSON");
    JsonEvents events(tree);
    read_edited_json(text, events);
  } else {
    check_text_size(text, kMostYamlBytes, "YAML");
    parse_yaml_into(tree, text);
  }
  return tree.take();
}

}  // namespace shapescope::dl4j
