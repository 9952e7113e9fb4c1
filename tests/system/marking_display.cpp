// The C++ Display for tests: marking_display HOST:PORT [SECONDS TO RECONNECT]. A line of input is
// "trigger", "flush", or a condition to mark. It is echoed once the call has returned.

#include <iostream>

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
    } else {
      display.mark(line);
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
