#include "scanner/dicom/reader.hpp"
#include "scanner/sequencer.hpp"
#include "support.hpp"

namespace boldloop::test {
namespace {

/// A sequencer with a clock that the test moves, and a transcript of what it delivers.
class Rig : public RunSink {
 public:
  std::string heard;
  float intensity = 300;
  Demand wish = Demand::more;

  void start(const std::string& run_id, const RunInfo& /*info*/) override {
    heard += fmt::format("[{:.8} ", run_id);
  }
  void volume(NumberedVolume volume) override { heard += fmt::format("{} ", volume.number); }
  void alarm(const std::string& /*text*/) override { heard += "! "; }
  void end(bool complete) override { heard += complete ? "complete]" : "aborted]"; }
  [[nodiscard]] Demand demand() const override { return wish; }

  /// A volume of three slices, at a TR of 2 s.
  void add(int series, std::uint32_t count, std::uint32_t planned = 0, double last_slice_mm = 2) {
    ScannerFile file{.series = {.key = std::to_string(series),
                                .number = series,
                                .repetition_time_s = 2,
                                .slices_per_volume = 3,
                                .planned_volumes = planned}};
    for (const double depth : {0.0, 1.0, last_slice_mm}) {
      const Grid grid =
          slice_grid(2, 2, {0, 0, depth}, Vec3::UnitX(), Vec3::UnitY(), Vec3::UnitZ());
      file.slices.push_back(
          {.count = count, .grid = grid, .pixels = StoredVolume::as_int16(Image(grid, intensity))});
    }
    sequencer_.add(std::move(file), now_);
    sequencer_.advance(now_);
  }

  void wait(int seconds) {
    for (int i = 0; i < 10 * seconds; ++i)
      sequencer_.advance(now_ += std::chrono::milliseconds(100));
  }

 private:
  SkipLog skip_;
  Sequencer sequencer_{{}, *this, skip_};
  Clock::time_point now_ = Clock::now();
};

}  // namespace

TEST_CASE("a run ends at its planned length or else by silence") {
  Rig rig;
  for (const int count : {1, 2}) rig.add(1, count, 2);
  CHECK(rig.heard == "[series-1 0 1 complete]");
  rig.heard.clear();
  rig.add(2, 1);
  rig.wait(31);
  rig.add(3, 1, 5);
  rig.wait(29);
  CHECK(rig.heard == "[series-2 0 ! complete][series-3 0 ! ");
  rig.wait(2);
  CHECK(rig.heard.ends_with("aborted]"));
}

TEST_CASE("a run that the daemon knows to be over ends without alarm and leaves no stragglers") {
  Rig rig;
  for (const int count : {1, 2}) rig.add(1, count);
  rig.wish = Rig::Demand::satisfied;
  rig.add(1, 3);
  rig.wait(7);
  rig.add(1, 4);
  CHECK(rig.heard == "[series-1 0 1 2 complete]");
  rig.add(1, 1);
  CHECK(rig.heard == "[series-1 0 1 2 complete][series-1 0 ");
}

TEST_CASE("a series that starts again after the operator has ended it is a new run at once") {
  Rig rig;
  for (const int count : {1, 2, 1}) rig.add(1, count);
  rig.wish = Rig::Demand::ended;
  rig.add(1, 1);
  CHECK(rig.heard == "[series-1 0 1 aborted][series-1 0 ");
}

TEST_CASE("a late volume has one TR before it becomes a gap") {
  Rig rig;
  for (const int count : {1, 3}) rig.add(1, count);
  rig.wait(1);
  for (const int count : {2, 5}) rig.add(1, count);
  CHECK(rig.heard == "[series-1 0 1 2 ");
  rig.wait(3);
  CHECK(rig.heard == "[series-1 0 1 2 4 ");
}

TEST_CASE("one volume with a wild number does not end the run but a long gap is one") {
  Rig rig;
  for (const int count : {1, 5000, 2}) {
    rig.add(1, count);
    rig.wait(3);
  }
  rig.add(1, 3);
  rig.wait(31);
  CHECK(rig.heard == "[series-1 0 1 2 ! complete]");
  rig.heard.clear();
  for (const int count : {1, 100, 101}) rig.add(2, count);
  rig.wait(3);
  CHECK(rig.heard == "[series-2 0 99 100 ");
}

TEST_CASE("an export that returns after its run ended goes on with true numbers") {
  Rig rig;
  rig.add(1, 1, 3);
  rig.wait(40);
  for (const int count : {2, 3}) rig.add(1, count, 3);
  CHECK(rig.heard == "[series-1 0 ! aborted][series-1 1 2 complete]");
}

TEST_CASE("the late tail of one run does not cost the next") {
  Rig rig;
  for (int count = 1; count <= 10; ++count) rig.add(1, count, 14);
  rig.heard.clear();
  for (int count = 1; count <= 4; ++count) {
    rig.add(2, count, 4);
    rig.add(1, 10 + count, 14);
  }
  CHECK(rig.heard == "10 11 12 13 complete][series-2 0 1 2 3 complete]");
}

TEST_CASE("a series played again is a new run but a repeated file is not") {
  Rig rig;
  for (const int count : {1, 2, 1}) rig.add(1, count, 2);
  rig.wait(6);
  for (const int count : {1, 2}) rig.add(1, count, 2);
  CHECK(rig.heard == "[series-1 0 1 complete][series-1 0 1 complete]");
}

TEST_CASE("an earlier series that is exported again does not take over") {
  Rig rig;
  rig.add(9, 1);
  for (int count = 1; count <= 6; ++count) rig.add(3, count);
  rig.add(9, 2);
  rig.wait(40);
  CHECK(rig.heard == "[series-9 0 1 ! complete]");
}

TEST_CASE("other pixels under the same names after a pause are a new run") {
  Rig rig;
  for (const int count : {1, 2}) rig.add(1, count);
  rig.wait(7);
  rig.intensity = 400;
  for (const int count : {1, 2, 3}) rig.add(1, count);
  CHECK(rig.heard == "[series-1 0 1 ! aborted][series-1 0 1 2 ");
}

TEST_CASE("a volume that was never filled is a gap") {
  Rig rig;
  for (const int count : {1, 2, 3}) {
    rig.intensity = count == 2 ? 0 : 300;
    rig.add(1, count);
  }
  CHECK(rig.heard == "[series-1 0 2 ");
}

TEST_CASE("an uneven stack is not delivered") {
  Rig rig;
  rig.add(1, 1);
  rig.add(1, 2, 0, 3);
  rig.add(1, 3);
  CHECK(rig.heard == "[series-1 0 2 ");
}

TEST_CASE("a DICOM file cut anywhere is taken for unfinished") {
  if (!has_real_data()) return;
  const std::string name =
      GENERATE("siemens_ve11_mosaic_rtexport/in/001_000013_000001.dcm",
               "siemens_vb17_mosaic_jpeg_lossless/in/jpg1.dcm", "siemens_xa10_enhanced/in/6_1.dcm",
               "ge_dv28_multiphase/in/0001.dcm", "uih_r002_grid/in/00000001.dcm");
  const std::string whole = read_file(real_data("scanner") / name, 8 * kMegabyte);
  CHECK_FALSE(dicom::read_file_bytes(whole).slices.empty());
  for (std::size_t size = 1; size < whole.size(); size += size < 3000 ? 1 : 997) {
    INFO(name << " at " << size);
    REQUIRE_THAT(error_of([&] { dicom::read_file_bytes(whole.substr(0, size)); }),
                 says("cut short"));
  }
}

}  // namespace boldloop::test
