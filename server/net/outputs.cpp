#include "net/outputs.hpp"

#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/write.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "net/output_formats.hpp"

namespace boldloop {
namespace {

namespace asio = boost::asio;

constexpr double kCheckS = 0.2;

/// One connection to a script, for one run. Every call throws if the script is not there.
class Link {
 public:
  explicit Link(const Output& output)
      : is_udp_(output.kind == Output::Kind::opennft || output.kind == Output::Kind::pyopennft) {
    const auto found = asio::ip::tcp::resolver(context_).resolve(
        output.address.bare_host(), std::to_string(output.address.port));
    // Scripts listen on IPv4, though "localhost" may name IPv6 first.
    const auto first = std::ranges::min_element(found, {}, [](const auto& one) {
                         return one.endpoint().address().is_v6();
                       })->endpoint();
    peer_ = {first.address(), first.port()};
    if (is_udp_) {
      datagrams_.open(peer_.protocol());
      return;
    }
    await([&](auto done) { stream_.async_connect(first, done); });
    stream_.set_option(asio::ip::tcp::no_delay(true));
  }

  void send(const OutputFormat::Packets& packets) {
    for (const std::string& packet : packets) {
      if (is_udp_) {
        datagrams_.send_to(asio::buffer(packet), peer_);
      } else {
        await([&](auto done) { asio::async_write(stream_, asio::buffer(packet), done); });
      }
    }
  }

  /// Throws if the script has hung up.
  void check() {
    char byte = 0;
    if (!is_udp_ && ::recv(stream_.native_handle(), &byte, 1, MSG_DONTWAIT) == 0)
      throw boost::system::system_error(asio::error::eof);
  }

  /// Over UDP nobody can tell.
  [[nodiscard]] bool is_heard() const { return !is_udp_; }

 private:
  template <typename Start>
  void await(Start start) {
    constexpr std::chrono::seconds kPatience{2};
    boost::system::error_code result = asio::error::timed_out;
    start([&result](const boost::system::error_code& failure, auto... /*count*/) {
      result = failure;
    });
    context_.restart();
    context_.run_for(kPatience);
    if (result) throw boost::system::system_error(result);
  }

  bool is_udp_;
  asio::io_context context_;
  asio::ip::tcp::socket stream_{context_};
  asio::ip::udp::socket datagrams_{context_};
  asio::ip::udp::endpoint peer_;
};

/// From the run's first volume, so that a script which starts late still counts right.
void send_run(const Output& output, const RunLog& run, Registry& registry) {
  Link link(output);
  const auto seat = link.is_heard() ? registry.audience().join() : nullptr;
  OutputFormat format(output);
  // A script on UDP has noticed nothing of a restart, and counts on.
  RunLog::Position position{link.is_heard() ? 0 : run.restored_volumes()};
  if (position.volume == 0) link.send(format.hello());
  while (true) {
    const auto message = run.wait_for(position, seconds_after(Clock::now(), kCheckS));
    if (message && message->has_update()) link.send(format.record(message->update()));
    if (message && message->has_ended()) break;
    if (!message) link.check();
  }
  link.send(format.goodbye());
}

void raise_alarm(Registry& registry, const std::shared_ptr<RunLog>& run, const std::string& text) {
  v1::JournalRecord record;
  record.mutable_alarm()->set_text(text);
  registry.session(run->started().key().session())->submit(run, std::move(record));
}

void follow_runs(const std::stop_token& stop, const Output& output, Registry& registry) {
  while (!stop.stop_requested()) {
    const auto run = registry.next_run("", seconds_after(Clock::now(), kCheckS));
    if (!run) continue;
    // A model that is served without a study gives feedback in every run.
    const v1::Protocol::Kind kind = run->started().has_protocol() ? run->started().protocol().kind()
                                                                  : v1::Protocol::KIND_FEEDBACK;
    try {
      if (kind != v1::Protocol::KIND_UNPLANNED && kind != v1::Protocol::KIND_REFERENCE)
        send_run(output, *run, registry);
    } catch (const boost::system::system_error&) {
      if (kind == v1::Protocol::KIND_FEEDBACK && run->age_s() && !run->has_ended()) {
        raise_alarm(
            registry, run,
            fmt::format("the {} output lost its script during the run, or had none. A script that "
                        "starts now gets all earlier values at once, so repeat the run.",
                        output.name));
      }
    }
    if (!run->has_ended()) std::this_thread::sleep_for(Seconds(kCheckS));
  }
}

void answer_pyneal(int socket, const Output& output, Registry& registry) {
  // A script that is started ahead of its run must not get the values of the one before.
  constexpr double kLingerS = 5;
  std::array<char, 16> request{};
  const ssize_t count = ::recv(socket, request.data(), request.size(), 0);
  const auto number = parse_number(
      trimmed({request.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))}));
  registry.audience().note_poll();
  std::vector<RunLog::Published> found;
  const auto run = registry.latest_run();
  if (run && number >= 0 && number < RunInfo::kMaxVolumes &&
      (!run->has_ended() || run->age_s() < kLingerS + run->started().repetition_time_s())) {
    found = run->updates(static_cast<std::size_t>(number.value_or(0)), 1, RunLog::Viewer::display);
  }
  const std::string reply = pyneal_reply(output, found.empty() ? nullptr : &found.front().update);
  ::send(socket, reply.data(), reply.size(), MSG_NOSIGNAL);
}

}  // namespace

Outputs::Outputs(Registry& registry) {
  for (const Output& output : registry.settings().outputs()) {
    if (output.kind == Output::Kind::pyneal) {
      pyneal_ = std::make_unique<TcpListener>(
          output.address.text(),
          PortRules{.name = "Pyneal", .peers = registry.site().peers, .takes_bursts = true},
          [&](int socket) { answer_pyneal(socket, output, registry); });
    } else {
      senders_.emplace_back(follow_runs, std::cref(output), std::ref(registry));
    }
  }
}

}  // namespace boldloop
