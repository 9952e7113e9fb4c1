#include "cli/playback.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/progress.hpp"
#include "base/stop_signal.hpp"
#include "base/text.hpp"
#include "cli/run_news.hpp"
#include "store/messages.hpp"

namespace boldloop::cli {
namespace {

/// Returns false if the program was asked to stop.
bool send_volumes(const RecordedRun& run, double speed, client::RunSender& sender, RunNews& news) {
  Progress progress("Sending volumes", run.volume_count);
  const Seconds interval(run.info.acquisition.repetition_time_s / speed);
  const auto source = run.open();
  const auto start = Clock::now();
  const auto wait_for = [&](double volumes) {
    return sleep_unless_stopped(start +
                                std::chrono::duration_cast<Clock::duration>(volumes * interval));
  };
  while (auto volume = source->next()) {
    const std::uint32_t number = volume->number;
    if (!wait_for(number)) return false;
    sender.send(to_message(std::move(*volume)));
    // Reading the next volume right away would compete with the daemon for a core.
    if (number + 1 < run.volume_count && !wait_for(number + 0.5)) return false;
    progress.advance();
    news.tell(sender.acknowledged());
  }
  return true;
}

}  // namespace

double parse_speed(const std::string& text) {
  constexpr double kSlowest = 0.01;
  if (folded(text) == "max") return HUGE_VAL;
  const double speed = parse_number(text).value_or(0);
  if (speed < kSlowest)
    throw Error("--speed is '{}'. Give a number from {}, or max.", text, kSlowest);
  return speed;
}

v1::Acknowledgement play_run(const RecordedRun& run, const client::Endpoint& endpoint,
                             const v1::RunKey& key, double speed) {
  v1::RunStart start = to_message(run.info);
  *start.mutable_key() = key;
  client::RunSender sender(endpoint, start);
  try {
    RunNews news;
    const bool whole = send_volumes(run, speed, sender, news);
    v1::Acknowledgement last =
        sender.finish(whole ? v1::RUN_OUTCOME_COMPLETE : v1::RUN_OUTCOME_ABORTED);
    news.tell(last);
    return last;
  } catch (const Error&) {
    sender.finish(v1::RUN_OUTCOME_ABORTED);
    throw;
  }
}

}  // namespace boldloop::cli
