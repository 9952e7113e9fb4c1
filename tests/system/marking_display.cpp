// The C++ Display for tests: marking_display HOST:PORT [SECONDS TO RECONNECT]. A line of input is
// "trigger", "flush", "follow" (to the run's end), or a condition to mark. It is echoed once done.

#include <iostream>
#include <thread>

#include "boldloop/client/display.hpp"

int main(int argc, char** argv) try {
  boldloop::client::Endpoint endpoint{.address = argv[1]};
  if (argc > 2) endpoint.reconnect_timeout = std::chrono::seconds(std::stoi(argv[2]));
  boldloop::client::Display display(endpoint);
  for (std::string line; std::getline(std::cin, line); std::cout << line << std::endl) {
    if (line == "trigger") {
      display.trigger();
    } else if (line == "flush") {
      display.flush();
    } else if (line == "follow") {
      for (; !display.ended(); display.check()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(16));
      }
    } else {
      display.mark(line);
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
