// A display in a frame loop: frame_loop HOST:PORT. It prints each value that it draws.

#include <iostream>
#include <thread>

#include "boldloop/client/display.hpp"

int main(int argc, char** argv) try {
  boldloop::client::Display display({.address = argc > 1 ? argv[1] : "127.0.0.1:50051"});
  std::cin.get();  // The scanner's trigger box types a key.
  display.trigger();
  display.flush();
  std::cout << "triggered\n" << std::flush;
  for (std::optional<std::uint32_t> drawn; !display.ended();) {
    display.check();
    const auto now = display.latest();
    if (now && now->is_fresh && now->update.volume() != drawn) {
      drawn = now->update.volume();
      std::cout << *drawn << '\t' << now->update.feedback().value() << '\n';
      display.acknowledge(*drawn, now->update.feedback().value(), "a number");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(16));
  }
  display.flush();
  if (const auto first = display.wait_for(0, std::chrono::seconds(1))) {
    std::cout << "the run began in " << first->update.feedback().condition() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
