#include "base/key_press.hpp"

#include <termios.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/log.hpp"

namespace boldloop {

void wait_for_key(char key) {
  termios usual{};
  const bool is_terminal = ::tcgetattr(STDIN_FILENO, &usual) == 0;
  termios direct = usual;
  direct.c_lflag &= ~tcflag_t{ICANON};
  // Flushing drops the pulses of an earlier scan.
  if (is_terminal) ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &direct);
  log::info("Waiting for the key {:?}.", key);
  char typed = 0;
  while (typed != key && ::read(STDIN_FILENO, &typed, 1) == 1) continue;
  if (is_terminal) ::tcsetattr(STDIN_FILENO, TCSANOW, &usual);
  if (typed != key)
    throw Error(
        "standard input ended before the key {:?} came. Run it in the terminal that the key is "
        "typed into.",
        key);
}

}  // namespace boldloop
