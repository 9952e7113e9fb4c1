#include "parsers.hpp"

#include "base/log.hpp"
#include "property.hpp"
#include "samples.hpp"
#include "scanner/dicom/reader.hpp"
#include "scanner/parrec.hpp"
#include "store/file_header.hpp"
#include "support.hpp"

namespace boldloop::test {

TEST_CASE("each parser takes its sample and answers any damage to it with an error or a result") {
  const log::Silence silence;
  for (const auto& [name, each] : fuzz::parsers()) {
    INFO(name);
    const fuzz::Parser parser = each;
    const std::string sample = parser.sample();
    CHECK(error_of([&] { parser.feed(sample); }).empty());
    check_property(300, [&] {
      std::string bytes = sample;
      for (int edits = any(1, 4); edits > 0; --edits) {
        const auto at = any<std::size_t>(0, bytes.size());
        const auto other = *rc::gen::element<std::string>(
            std::string(1, static_cast<char>(any(0, 256))), "9", "-", "1e99", "\xff\xff\xff\x7f");
        bytes.replace(at, any(0, 8) > 0 ? other.size() : 0, other);
      }
      error_of([&] { parser.feed(bytes); });  // RapidCheck fails on any other exception.
    });
  }
}

TEST_CASE("a path that cannot be followed is refused with a remedy") {
  const TemporaryFolder folder;
  std::filesystem::create_symlink("loop", folder / "loop");
  CHECK_THAT(error_of([&] { require_file(folder / "loop"); }), says("loop: cannot open it"));
  CHECK_THAT(error_of([&] { require_file(folder / "none"); }), says("none: no such file"));
  CHECK_THAT(error_of([&] { require_file(folder.path()); }), says("not a regular file"));
}

TEST_CASE("what the fuzzer found is refused") {
  const log::Silence silence;
  for (const Path& path :
       std::filesystem::directory_iterator(BOLDLOOP_SOURCE "/tests/fuzz/findings")) {
    INFO(path);
    const std::string name = path.filename();
    const fuzz::Parser parser = fuzz::parsers().at(name.substr(0, name.find('-')));
    CHECK_FALSE(error_of([&] { parser.feed(read_file(path, kMegabyte)); }).empty());
  }
}

TEST_CASE("DICOM sequences that nest without end do not overflow the stack") {
  const std::string open_ended = to_bytes(UINT32_MAX);
  const std::string level = fuzz::dicom_element(0x08, 0x1140, "").substr(0, 4) + open_ended +
                            fuzz::dicom_element(0xfffe, 0xe000, "").substr(0, 4) + open_ended;
  std::string file = fuzz::dicom_element(0x08, 0x08, "ORIGINAL");
  for (int i = 0; i < 200000; ++i) file += level;
  CHECK_THAT(error_of([&] { dicom::read_file_bytes(file); }), says("nest without end"));
}

TEST_CASE("a PAR file cannot make more pixels than its REC file has") {
  std::string par = fuzz::par_sample();
  const std::size_t row = par.find("1 1 1 1 0 2 0");
  par.insert(row, par.substr(row, par.find('\n', row) + 1 - row));
  CHECK_THAT(error_of([&] { read_parrec(par, std::string(128, 1), "folder", "name"); }),
             says("more images than"));
}

}  // namespace boldloop::test
