#include "app/flags/command.h"

#include <getopt.h>

#include <algorithm>
#include <filesystem>

#include "core/support/error.h"
#include "core/support/os/file.h"
#include "core/support/text.h"

namespace shapescope::flags {

bool Arguments::has(std::string_view option) const { return value(option).has_value(); }

std::optional<std::string> Arguments::value(std::string_view option) const {
  std::vector<std::string> all = values(option);
  if (all.empty()) return std::nullopt;
  return std::move(all.back());
}

std::vector<std::string> Arguments::values(std::string_view option) const {
  std::vector<std::string> found;
  for (const auto& [name, text] : options) {
    if (name == option) found.push_back(text);
  }
  return found;
}

Arguments parse_arguments(const Command& command, std::span<const std::string> words) {
  constexpr int kFirstLongCode = 256;
  constexpr int kOperandCode = 1;
  std::string letters = "-:h";
  std::vector<option> table{{"help", no_argument, nullptr, 'h'}};
  for (const Option& known : command.options) {
    const int code = known.letter != 0 ? known.letter : kFirstLongCode + static_cast<int>(table.size());
    table.push_back({known.name.c_str(), known.value.empty() ? no_argument : required_argument, nullptr, code});
    if (known.letter != 0) letters += fmt::format("{}{}", known.letter, known.value.empty() ? "" : ":");
  }
  table.push_back({});

  std::vector<char*> argv{const_cast<char*>("shapescope")};
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  const int argc = static_cast<int>(argv.size());
  const std::string program = command.name.empty() ? "shapescope" : "shapescope " + command.name;

  Arguments arguments;
  optind = 0;
  while (true) {
    // Afterwards optind may or may not have passed this word: it stays inside one such as -json.
    const int word = std::max(optind, 1);
    const int code = getopt_long(argc, argv.data(), letters.c_str(), table.data(), nullptr);
    if (code == -1) break;
    if (code == ':') fail("{} needs a value; see '{} --help'", argv[word], program);
    if (code == '?') fail("unknown option {}; see '{} --help'", argv[word], program);
    if (code == kOperandCode) arguments.operands.emplace_back(optarg);
    for (const option& known : table) {
      if (known.val == code) arguments.options.emplace_back(known.name, optarg != nullptr ? optarg : "");
    }
    if (code >= kFirstLongCode && command.options[code - kFirstLongCode - 1].takes_pair && optind < argc) {
      std::string& value = arguments.options.back().second;
      if (parse_integer(value.substr(0, value.size() - (value.ends_with(',') ? 1 : 0))) &&
          parse_integer(argv[optind])) {
        value += fmt::format(" {}", argv[optind++]);
      }
    }
  }
  arguments.operands.insert(arguments.operands.end(), argv.begin() + optind, argv.end());

  const size_t count = arguments.operands.size();
  if (!arguments.has("help") && (count < command.least_operands || count > command.most_operands)) {
    fail("{} arguments; the usage is: {} {}", count < command.least_operands ? "too few" : "too many", program,
         command.usage);
  }
  return arguments;
}

void check_output(const Arguments& arguments, std::string_view option) {
  namespace fs = std::filesystem;
  const std::optional<std::string> output = arguments.value(option);
  if (!output) return;
  std::error_code absent;
  for (const std::string& input : arguments.operands) {
    const bool inside = fs::is_directory(input, absent) && fs::exists(*output, absent) &&
                        path_inside(input, fs::absolute(*output).string());
    if (inside || fs::equivalent(input, *output, absent)) {
      fail("{} is {}the input {}, which would be lost; give --{} another name", *output, inside ? "part of " : "",
           input, option);
    }
  }
  check_writable(*output);
}

size_t read_choice(const Arguments& arguments, std::string_view option, const std::vector<std::string>& words) {
  const std::string word = arguments.value(option).value_or(words.front());
  const auto found = std::ranges::find(words, lower_case(trimmed(word)));
  if (found == words.end()) fail("--{} takes one of {}, not '{}'", option, join(words, ", "), printable(word));
  return found - words.begin();
}

}  // namespace shapescope::flags
