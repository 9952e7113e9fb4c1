#include "cli/commands.hpp"
#include "net/grpc_log.hpp"

int main(int argc, char** argv) {
  using namespace boldloop::cli;
  boldloop::silence_grpc_log();
  return run_program(argc, argv, [](Command program) {
    for (const auto add :
         {add_demo,    add_train,   add_group,       add_adapt,    add_evaluate, add_map,
          add_import,  add_doctor,  add_serve,       add_send,     add_listen,   add_session,
          add_study,   add_report,  add_credentials, add_decode,   add_realign,  add_normalise,
          add_convert, add_inspect, add_simulate,    add_reference}) {
      add(program);
    }
  });
}
