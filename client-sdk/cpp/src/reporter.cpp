#include "boldloop/client/reporter.hpp"

#include "boldloop/v1/display.grpc.pb.h"
#include "connection.hpp"
#include "shown.hpp"

namespace boldloop::client {

using Stub = v1::DisplayService::Stub;

Reporter::Reporter(const Endpoint& endpoint, v1::RunKey key)
    : connection_(std::make_shared<Connection>(endpoint)), key_(std::move(key)) {}

double Reporter::trigger(double age_s) const {
  v1::TriggerRequest request;
  *request.mutable_key() = key_;
  const auto first_try = std::chrono::steady_clock::now();
  const auto aged = [&] {
    request.set_age_s(
        age_s +
        std::chrono::duration<double>(std::chrono::steady_clock::now() - first_try).count());
    return request;
  };
  return connection_->insist(&Stub::Trigger, aged).since_trigger_s();
}

void Reporter::mark(const std::string& condition, std::optional<double> since_trigger_s) const {
  v1::Marker marker;
  *marker.mutable_key() = key_;
  marker.set_condition(condition);
  if (since_trigger_s) marker.set_since_trigger_s(*since_trigger_s);
  connection_->insist(&Stub::Mark, [&] { return marker; });
}

void Reporter::acknowledge(std::uint32_t volume, double value, const std::string& modality,
                           std::chrono::system_clock::time_point when) const {
  v1::Shown shown = shown_message(volume, value, modality, when);
  *shown.mutable_key() = key_;
  connection_->insist(&Stub::Acknowledge, [&] { return shown; });
}

}  // namespace boldloop::client
