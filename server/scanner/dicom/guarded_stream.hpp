#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <dcmtk/dcmdata/dcistrmb.h>

#include "scanner/scanner_file.hpp"

namespace boldloop::dicom {

/// DCMTK would inflate a file without end, follow nested sequences until the stack overflows, and
/// allocate whatever length an element claims. The bytes must outlive what is read from it.
class GuardedStream final : public DcmInputBufferStream {
 public:
  explicit GuardedStream(std::string_view bytes) : bytes_(bytes) {
    setBuffer(bytes.data(), static_cast<offile_off_t>(bytes.size()));
    setEos();
  }

  /// With one, a long value is first skipped, which shows whether it is there.
  [[nodiscard]] DcmInputStreamFactory* newFactory() const override {
    return inflates_ ? nullptr : new Rest(bytes_.substr(tell()));
  }
  offile_off_t read(void* buffer, offile_off_t count) override {
    constexpr std::intptr_t kDeepestStackBytes = 200'000;
    is_too_much_ = is_too_much_ || stack_start_ - stack_position() > kDeepestStackBytes;
    return is_too_much_ ? 0 : DcmInputBufferStream::read(buffer, count);
  }
  OFCondition installCompressionFilter(E_StreamCompression kind) override {
    inflates_ = true;
    is_too_much_ = is_too_much_ || inflates_too_far(bytes_.substr(tell()), kind);
    return DcmInputBufferStream::installCompressionFilter(kind);
  }
  offile_off_t avail() override { return is_too_much_ ? 0 : DcmInputBufferStream::avail(); }
  [[nodiscard]] OFCondition status() const override {
    return is_too_much_ ? EC_InvalidStream : DcmInputBufferStream::status();
  }
  [[nodiscard]] bool is_too_much() const { return is_too_much_; }

 private:
  struct Rest final : DcmInputStreamFactory {
    std::string_view bytes;

    explicit Rest(std::string_view rest) : bytes(rest) {}
    [[nodiscard]] DcmInputStream* create() const override { return new GuardedStream(bytes); }
    [[nodiscard]] DcmInputStreamFactory* clone() const override { return new Rest(bytes); }
    [[nodiscard]] DcmInputStreamFactoryType ident() const override {
      return DFT_DcmInputTempFileStreamFactory;
    }
  };

  /// Keeps nothing of what it inflates.
  static bool inflates_too_far(std::string_view packed, E_StreamCompression kind) {
    GuardedStream trial(packed);
    if (trial.DcmInputBufferStream::installCompressionFilter(kind).bad()) return false;
    std::vector<char> piece(65536);
    while (std::cmp_less_equal(trial.tell(), kMaxScannerFileBytes)) {
      if (trial.read(piece.data(), std::ssize(piece)) == 0) return false;
    }
    return true;
  }

  static std::intptr_t stack_position() {
    return reinterpret_cast<std::intptr_t>(__builtin_frame_address(0));
  }

  std::string_view bytes_;
  std::intptr_t stack_start_ = stack_position();
  bool inflates_ = false;
  bool is_too_much_ = false;
};

}  // namespace boldloop::dicom
