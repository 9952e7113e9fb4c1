// Many displays on one thread, each with a connection of its own: display_benchmark ADDRESS COUNT.
// It prints each update's milliseconds since its volume was sent. Real displays have their own
// machines, so these must cost the daemon's cores as little as they can.

#include <deque>

#include <fmt/core.h>
#include <grpcpp/grpcpp.h>

#include "base/clock.hpp"
#include "boldloop/v1/display.grpc.pb.h"

namespace {

using namespace boldloop;

struct Display {
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientAsyncReader<v1::DisplayMessage>> reader;
  v1::DisplayMessage message;
};

void listen(const std::string& address, int count) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  grpc::CompletionQueue queue;
  std::deque<Display> displays(count);
  void* tag = nullptr;
  bool is_open = false;
  for (Display& display : displays) {
    const auto channel =
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
    display.reader =
        v1::DisplayService::Stub(channel).AsyncSubscribe(&display.context, {}, &queue, &display);
    queue.Next(&tag, &is_open);
    display.reader->ReadInitialMetadata(&display);
    queue.Next(&tag, &is_open);
  }
  for (Display& display : displays) display.reader->Read(&display.message, &display);
  fmt::print(stderr, "Listening\n");
  std::vector<std::pair<std::uint32_t, std::int64_t>> found;
  while (count > 0 && queue.Next(&tag, &is_open)) {
    Display& display = *static_cast<Display*>(tag);
    const v1::VolumeUpdate& update = display.message.update();
    if (is_open && display.message.has_update())
      found.emplace_back(update.volume(), unix_now_ns() - update.feedback().sent_unix_ns());
    if (is_open) display.reader->Read(&display.message, &display);
    count -= is_open ? 0 : 1;
  }
  for (const auto& [volume, ns] : found)
    fmt::print("{}\t{}\n", volume, static_cast<double>(ns) / 1e6);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  listen(words.at(0), std::stoi(words.at(1)));
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
