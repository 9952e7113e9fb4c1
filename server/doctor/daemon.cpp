#include "base/address.hpp"
#include "base/error.hpp"
#include "boldloop/client/operator.hpp"
#include "doctor/checks.hpp"
#include "session/description.hpp"

namespace boldloop::doctor {
namespace {

client::Endpoint endpoint_of(const SiteConfig& site) {
  Address address = Address::parse(site.grpc);
  if (address.host == "0.0.0.0" || address.host == "[::]") address.host = "localhost";
  if (site.credentials.empty()) return {.address = address.text()};
  return {.address = address.text(),
          .ca_file = site.credentials / "certificate.pem",
          .token_file = site.credentials / "operator.token"};
}

}  // namespace

void check_daemon(const Examination& exam) {
  if (!exam.has_daemon) return;
  exam.check("Daemon", [&] {
    if (exam.site.grpc.ends_with(":0"))
      return warning("its port is not known, so it was not asked what it serves. Give its --grpc.");
    const v1::ListSessionsResponse answer = client::list_sessions(endpoint_of(exam.site));
    if (answer.settings_hash() != settings_hash(exam.served)) {
      throw Error(
          "it serves another model, target or study file, or one that has changed since. Start it "
          "again between sessions.");
    }
    if (std::error_code absent;
        !exam.site.watch.empty() &&
        !std::filesystem::equivalent(exam.site.watch, answer.watched_folder(), absent)) {
      throw Error("it does not watch {}, and would miss the scan. Start it with these settings.",
                  exam.site.watch.string());
    }
    for (const v1::SessionStatus& session : answer.sessions()) {
      if (!session.journal_failure().empty())
        throw Error("session {} is not being recorded. Close it, and open it again.",
                    session.session());
    }
    return ok("it serves these settings; open sessions: {}", answer.sessions_size());
  });
}

}  // namespace boldloop::doctor
