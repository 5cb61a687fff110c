#include "app/cli/manual.h"

#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope::cli {
namespace {

// Puts a backslash before each of the special characters.
std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

// The empty escape keeps a leading dot or quote from being a request.
std::string roff_text(std::string_view text) { return "\\&" + with_backslashes(text, "\\-"); }

std::string roff_options(const Command& command) {
  std::string text;
  for (const Option& option : command.options) {
    const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff_text(letter + "--" + option.name),
                        roff_text(option.value), roff_text(option.help));
  }
  return text;
}

std::string choices_of(const Option& option) { return option.choices != nullptr ? join(option.choices(), " ") : ""; }

std::string bash_case(const Command& command, std::string_view pattern) {
  std::string flags = "--help";
  std::string values;
  for (const Option& option : command.options) {
    flags += " --" + option.name;
    if (option.choices == nullptr) continue;
    values += fmt::format("      [[ $prev == --{} ]] && offers='{}'\n", option.name, choices_of(option));
  }
  return fmt::format("    {})\n      [[ $cur == -* ]] && offers='{}'\n{}      ;;\n", pattern, flags, values);
}

std::string bash_script(const Command& window, std::span<const Command> commands) {
  std::string cases;
  std::string names;
  for (const Command& command : commands) {
    cases += bash_case(command, command.name);
    names += command.name + " ";
  }
  return fmt::format(R"(_shapescope() {{
  local cur prev words cword offers=
  _init_completion -n : || return
  case ${{words[1]}} in
{}{}  esac
  [[ $offers ]] || _filedir
  ((cword == 1)) && offers+=' {}--version'
  COMPREPLY+=($(compgen -W "$offers" -- "$cur"))
  __ltrim_colon_completions "$cur"
}}
complete -F _shapescope shapescope
)",
                     cases, bash_case(window, "*"), names);
}

std::string zsh_arguments(const Command& command) {
  std::string specs = "'--help[Show help]'";
  for (const Option& option : command.options) {
    const std::string offers =
        option.choices != nullptr ? "(" + with_backslashes(choices_of(option), ":") + ")" : "_files";
    const std::string value = option.value.empty() ? "" : ":" + with_backslashes(option.value, ":") + ":" + offers;
    const std::string spec = fmt::format("*--{}[{}]{}", option.name, with_backslashes(option.help, "[]"), value);
    specs += fmt::format(" \\\n      \"{}\"", with_backslashes(spec, "\"$`"));
  }
  return "_arguments " + specs + " '*:file:_files'";
}

std::string zsh_script(const Command& window, std::span<const Command> commands) {
  std::string cases;
  std::string names;
  for (const Command& command : commands) {
    cases += fmt::format("  {})\n    {} ;;\n", command.name, zsh_arguments(command));
    names += fmt::format("\n  \"{}:{}\"", command.name, with_backslashes(command.summary, "\"$`"));
  }
  return fmt::format(R"(#compdef shapescope
local -a subcommands=({}
)
((CURRENT == 2)) && _describe command subcommands
case $words[2] in
{}  *)
    {} ;;
esac
)",
                     names, cases, zsh_arguments(window));
}

std::string fish_options(const Command& command, const std::string& condition) {
  std::string text;
  for (const Option& option : command.options) {
    std::string value = option.value.empty() ? "" : " -r";
    if (option.choices != nullptr) value = fmt::format(" -x -a '{}'", choices_of(option));
    text += fmt::format("complete -c shapescope -n '{}' -l {}{} -d '{}'\n", condition, option.name, value,
                        with_backslashes(option.help, "\\'"));
  }
  return text;
}

std::string fish_script(const Command& window, std::span<const Command> commands) {
  std::string text = "complete -c shapescope -l help -d 'Show help'\n" + fish_options(window, "__fish_use_subcommand");
  for (const Command& command : commands) {
    text += fmt::format("complete -c shapescope -n __fish_use_subcommand -a {} -d '{}'\n", command.name,
                        with_backslashes(command.summary, "\\'"));
    text += fish_options(command, "__fish_seen_subcommand_from " + command.name);
  }
  return text;
}

}  // namespace

std::string man_page(const Command& window, std::span<const Command> commands) {
  std::string page = fmt::format(R"(.TH SHAPESCOPE 1 "" "shapescope )" SHAPESCOPE_VERSION R"("
.SH NAME
shapescope \- see how a model changes tensor shapes, and how libraries resize images
.SH SYNOPSIS
\fBshapescope\fR {}
.br
\fBshapescope\fR \fICOMMAND\fR ...
.SH DESCRIPTION
{}
.SH OPTIONS
{}.SH COMMANDS
)",
                                 roff_text(window.usage), roff_text(window.summary), roff_options(window));
  for (const Command& command : commands) {
    page += fmt::format(".SS {} {}\n{}\n{}", command.name, roff_text(command.usage), roff_text(command.summary),
                        roff_options(command));
  }
  return page + R"(.SH EXIT STATUS
.TP
0
Fine.
.TP
1
The model has a shape error, the models differ, or no preset matches.
.TP
2
Bad usage, or a file that cannot be read.
)";
}

std::string completion_script(std::string_view shell, const Command& window, std::span<const Command> commands) {
  if (shell == "bash") return bash_script(window, commands);
  if (shell == "zsh") return zsh_script(window, commands);
  if (shell == "fish") return fish_script(window, commands);
  fail("--completion takes bash, zsh or fish");
}

}  // namespace shapescope::cli
