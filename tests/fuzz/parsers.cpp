#include "parsers.hpp"

#include <fstream>

#include <sys/socket.h>
#include <zlib.h>

#include "imaging/nifti_reader.hpp"
#include "samples.hpp"
#include "scanner/dicom/reader.hpp"
#include "scanner/parrec.hpp"
#include "scanner/vsend.hpp"
#include "session/replay.hpp"
#include "signal/source_reader.hpp"
#include "store/file_header.hpp"
#include "store/labels.hpp"
#include "store/model_file.hpp"
#include "store/study/study_file.hpp"
#include "study/run_tables.hpp"

namespace boldloop::fuzz {
namespace {

Path file_with(std::string_view bytes, const Path& name) {
  static const TemporaryFolder folder;
  std::ofstream(folder / name, std::ios::binary) << bytes;
  return folder / name;
}

void assemble(ScannerFile file) {
  SkipLog skip;
  SeriesAssembler assembler(file.series, {}, skip);
  assembler.add(std::move(file));
  assembler.learn_slice_count();
  assembler.skip_to_whole_volume();
  const auto first = assembler.pop();
  if (!first) throw Error("it has no whole volume.");
  static_cast<void>(first->stored.decode(assembler.info().grid));
}

void feed_dicom(std::string_view bytes) { assemble(dicom::read_file_bytes(bytes)); }

void feed_siemens(std::string_view bytes) { feed_dicom(mosaic_with(bytes)); }

void feed_par(std::string_view bytes) {
  assemble(read_parrec(bytes, std::string(4096, 1), "folder", "name"));
}

class VolumeCounter final : public RunSink {
 public:
  int count = 0;

  void start(const std::string& /*run_id*/, const RunInfo& /*info*/) override {}
  void volume(NumberedVolume /*volume*/) override { ++count; }
  void alarm(const std::string& /*text*/) override {}
  void end(bool /*complete*/) override {}
};

void feed_vsend(std::string_view bytes) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    throw std::runtime_error("no socket");
  const File receiver(::fdopen(ends[1], "r"));
  ::send(ends[0], bytes.data(), bytes.size(), MSG_DONTWAIT);
  ::close(ends[0]);
  VolumeCounter sink;
  {
    Intake intake({}, sink);
    serve_vsend(ends[1], intake);
  }
  if (sink.count == 0) throw Error("it has no whole volume.");
}

void feed_nifti(std::string_view bytes) {
  NiftiReader reader(file_with(bytes, "run.nii"));
  while (const auto volume = reader.next()) static_cast<void>(volume->decode(reader.header().grid));
}

void feed_events(std::string_view bytes) {
  const RecordedRun run{.info = {.acquisition = {.repetition_time_s = 2}}, .volume_count = 50};
  label_runs({run}, {.events_files = {file_with(bytes, "events.tsv")}});
}

void feed_study(std::string_view bytes) { read_study_file(file_with(bytes, "study.toml")); }

void feed_model(std::string_view bytes) {
  const ModelFile file = parse_model_file(kModelHeader.wrap(std::string(bytes)));
  for (const bool has_schedule : {false, true}) {
    if (file.model) make_reader(DecoderSource{file.model, has_schedule});
  }
}

/// Records get their right checksums, or none would be parsed. What is left over stays as it is.
std::string framed(std::string_view bytes) {
  std::string journal = kJournalHeader.bytes();
  while (bytes.size() > 2) {
    const std::size_t length = from_bytes(std::string(bytes.substr(0, 2)) + to_bytes(0));
    if (length > bytes.size() - 2) break;
    journal +=
        to_bytes(length) + to_bytes(crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[2]), length));
    journal += bytes.substr(2, length);
    bytes.remove_prefix(2 + length);
  }
  return journal.append(bytes);
}

void feed_journal(std::string_view bytes) {
  constexpr std::size_t kLongestRun = 200;
  static const Path region = file_with(region_file(), "region.model");
  const SessionRecord session(file_with(framed(bytes), kJournalFileName));
  for (const RunRecord& run : session.runs()) {
    if (run.updates.size() > kLongestRun) return;  // A gap can make 100,000, which only takes time.
    session.for_each_volume(run, kLongestRun, [](const NumberedVolume& /*volume*/) {});
    events_table(session.opened().settings(), run);
    confounds_table(run);
    feedback_table(session, run);
  }
  if (replay_session(session.folder()).runs().empty()) throw Error("it has no run.");
}

}  // namespace

const std::map<std::string, Parser>& parsers() {
  static const std::map<std::string, Parser> all{
      {"dicom", {feed_dicom, dicom_sample}},       {"events", {feed_events, events_sample}},
      {"journal", {feed_journal, journal_sample}}, {"model", {feed_model, model_sample}},
      {"nifti", {feed_nifti, nifti_sample}},       {"par", {feed_par, par_sample}},
      {"siemens", {feed_siemens, siemens_sample}}, {"study", {feed_study, study_sample}},
      {"vsend", {feed_vsend, vsend_sample}}};
  return all;
}

}  // namespace boldloop::fuzz
