#include "scanner/change_events.hpp"

#include <array>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

namespace boldloop {

ChangeEvents::ChangeEvents()
    : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)),
      wakeups_(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {}

ChangeEvents::~ChangeEvents() {
  ::close(events_);
  ::close(wakeups_);
}

void ChangeEvents::watch(const Path& folder) {
  const int id =
      ::inotify_add_watch(events_, folder.c_str(), IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO);
  if (id >= 0) folders_[id] = folder;
}

void ChangeEvents::wait(std::chrono::milliseconds longest) const {
  std::array<pollfd, 2> sources{
      {{.fd = events_, .events = POLLIN}, {.fd = wakeups_, .events = POLLIN}}};
  ::poll(sources.data(), sources.size(), static_cast<int>(longest.count()));
  eventfd_t ignored = 0;
  ::eventfd_read(wakeups_, &ignored);
}

void ChangeEvents::wake() const { ::eventfd_write(wakeups_, 1); }

std::vector<ChangeEvents::Event> ChangeEvents::take() {
  std::vector<Event> events;
  alignas(inotify_event) std::array<char, 16384> buffer{};
  for (ssize_t size = 0; (size = ::read(events_, buffer.data(), buffer.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(&buffer[at]);
      at += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
      if ((event->mask & IN_IGNORED) != 0) folders_.erase(event->wd);
      if (event->len == 0 || (event->mask & IN_ISDIR) != 0 || !folders_.contains(event->wd))
        continue;
      events.push_back({folders_[event->wd] / event->name, (event->mask & IN_MODIFY) == 0});
    }
  }
  return events;
}

}  // namespace boldloop
