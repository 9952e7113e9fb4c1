#include "cli/command.hpp"

#include <optional>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace boldloop::cli {
namespace {

Usage usage_of(const CLI::App& command, const std::string& name) {
  Usage usage{.name = name, .summary = command.get_description()};
  for (const CLI::Option* option :
       command.get_options([&](const auto* one) { return one != command.get_help_ptr(); })) {
    const std::string fallback = option->get_default_str();
    Usage::Argument& argument = usage.arguments.emplace_back();
    argument.form = trimmed(option->get_positional()
                                ? option->get_name(true)
                                : option->get_name(false, true) + ' ' + option->get_type_name());
    argument.meaning =
        fmt::format("{}{}{}", option->get_description(), option->get_required() ? " Required." : "",
                    fallback.empty() ? "" : fmt::format(" Default: `{}`.", fallback));
    for (const std::string& word : option->get_lnames()) argument.words.push_back("--" + word);
  }
  for (const CLI::App* child : command.get_subcommands({})) {
    if (!child->get_group().empty()) usage.commands.push_back(usage_of(*child, child->get_name()));
  }
  return usage;
}

const CLI::App& chosen_in(const CLI::App& app) {
  return app.get_subcommands().empty() ? app : chosen_in(*app.get_subcommands().front());
}

void explain(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App& chosen = chosen_in(app);
  std::vector<std::string> commands;
  for (const Usage& command : usage_of(chosen, "").commands) commands.push_back(command.name);
  if (!commands.empty()) {
    log::error("{}. The commands are {}.", error.what(), fmt::join(commands, ", "));
    return;
  }
  if (chosen.parse_order().empty() && chosen.remaining().empty()) log::info("{}", app.help());
  log::error("{}. See --help.", error.what());
}

}  // namespace

Option& Option::required() {
  option_->required();
  return *this;
}

Option& Option::range(double low, double high) {
  option_->check([low, high](const std::string& text) {
    const auto value = text == "inf" ? HUGE_VAL : parse_number(text);
    if (value >= low && value <= high) return std::string();
    return fmt::format("'{}' is not a number from {} to {}", text, low, high);
  });
  return *this;
}

Option& Option::one_of(const std::vector<std::string>& words) {
  option_->transform([words](const std::string& text) {
    if (!find_name(words, text))
      throw CLI::ValidationError(fmt::format("'{}' is not one of {}", text, listed(words)));
    return folded(text);
  });
  return *this;
}

void Command::hide() { app_->group(""); }

Option& Option::comma_separated() {
  option_->delimiter(',');
  return *this;
}

Usage Command::usage() const { return usage_of(*app_, app_->get_name()); }

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(0, 1);
  return Command(*app_->add_subcommand(name, summary));
}

template <typename Value>
Option Command::option(const std::string& name, const std::string& placeholder, Value& value,
                       const std::string& help) {
  CLI::Option* option = app_->add_option(name, value, help)->type_name(placeholder);
  // A list option takes one word at a time, so that it cannot swallow the runs after it.
  if (!option->get_positional()) option->allow_extra_args(false);
  if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    if (value != Value()) option->default_str(fmt::to_string(value));
  }
  return Option(option);
}

using Text = const std::string&;
template Option Command::option(Text, Text, std::string&, Text);
template Option Command::option(Text, Text, Path&, Text);
template Option Command::option(Text, Text, int&, Text);
template Option Command::option(Text, Text, double&, Text);
template Option Command::option(Text, Text, std::optional<int>&, Text);
template Option Command::option(Text, Text, std::optional<double>&, Text);
template Option Command::option(Text, Text, std::vector<std::string>&, Text);
template Option Command::option(Text, Text, std::vector<Path>&, Text);
template Option Command::option(Text, Text, std::vector<double>&, Text);
template Option Command::option(Text, Text, std::vector<int>&, Text);

void Command::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void Command::on_run(std::function<void()> action) { app_->callback(std::move(action)); }

int run_program(int argc, char** argv, void (*declare)(Command)) {
  CLI::App app("Real-time fMRI neurofeedback: train a decoder, and serve a decision for each TR.",
               "boldloop");
  try {
    app.set_version_flag("--version", software_version());
    declare(Command(app));
    app.parse(argc, argv);
    if (!chosen_in(app).get_subcommands({}).empty()) {
      log::info("{}", app.help());
      return kUsageError;
    }
    if (std::fflush(stdout) != 0) throw_file_error("standard output", "write to it");
    return 0;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    explain(app, error);
    return kUsageError;
  } catch (const std::bad_alloc&) {
    log::error("out of memory. Use fewer runs, or a smaller --mask.");
  } catch (const std::exception& error) {
    log::error("{}", error.what());
  }
  return kFailure;
}

}  // namespace boldloop::cli
