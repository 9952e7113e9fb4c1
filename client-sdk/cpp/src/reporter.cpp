#include "boldloop/client/reporter.hpp"

#include "boldloop/v1/display.grpc.pb.h"
#include "connection.hpp"

namespace boldloop::client {

using Stub = v1::DisplayService::Stub;

Reporter::Reporter(const Endpoint& endpoint, v1::RunKey key)
    : connection_(std::make_shared<Connection>(endpoint)), key_(std::move(key)) {}

double Reporter::trigger(double age_s) const {
  v1::TriggerRequest request;
  *request.mutable_key() = key_;
  request.set_age_s(age_s);
  return connection_->call(&Stub::Trigger, request).since_trigger_s();
}

void Reporter::mark(const std::string& condition, std::optional<double> since_trigger_s) const {
  v1::Marker marker;
  *marker.mutable_key() = key_;
  marker.set_condition(condition);
  if (since_trigger_s) marker.set_since_trigger_s(*since_trigger_s);
  connection_->call(&Stub::Mark, marker);
}

void Reporter::acknowledge(std::uint32_t volume, double value, const std::string& modality) const {
  v1::Shown shown;
  *shown.mutable_key() = key_;
  shown.set_volume(volume);
  shown.set_value(value);
  shown.set_shown_unix_ns(
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
  shown.set_modality(modality);
  connection_->call(&Stub::Acknowledge, shown);
}

}  // namespace boldloop::client
