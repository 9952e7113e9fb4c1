#pragma once

#include "boldloop/client/endpoint.hpp"
#include "cli/command.hpp"
#include "cli/shared_options.hpp"

/// What the `session` commands share. They stand in three files, by what they act on.
namespace boldloop::cli {

struct SessionArguments {
  client::Endpoint endpoint;
  std::string session;

  template <typename Request>
  [[nodiscard]] Request request() const {
    Request message;
    message.set_session(session);
    return message;
  }
};

template <typename Arguments>
Arguments& declare_for_session(Command command, void (*action)(const Arguments&),
                               bool is_positional = false) {
  Arguments& arguments = command.runs(action);
  command.option(is_positional ? "SESSION,--session" : "--session", "ID", arguments.session,
                 "A session or its participant. Not needed if only one is open.");
  add_server_option(command, arguments.endpoint);
  return arguments;
}

void add_run_commands(Command session);
void add_source_commands(Command session);

}  // namespace boldloop::cli
