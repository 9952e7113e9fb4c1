#include "base/hash.hpp"
#include "session/journal_writer.hpp"
#include "store/file_header.hpp"
#include "store/site_config.hpp"
#include "support.hpp"

namespace boldloop::test {
namespace {

std::string model_bytes(const TemporaryFolder& folder) {
  write_model(folder / "good.model", trained().model, trained().provenance);
  return read_file(folder / "good.model", 8 * kMegabyte);
}

v1::JournalRecord volume_record(int number, std::size_t bytes) {
  v1::JournalRecord record;
  record.mutable_volume()->set_number(number);
  record.mutable_volume()->set_voxels(std::string(bytes, 'v'));
  return record;
}

}  // namespace

TEST_CASE("a model survives its file") {
  const TemporaryFolder folder;
  model_bytes(folder);
  const ModelFile file = read_model(folder / "good.model");
  const Model& model = trained().model;
  for (const bool has_schedule : {false, true}) {
    const Decoder& read = file.model->decoder_for(has_schedule);
    const Decoder& own = model.decoder_for(has_schedule);
    CHECK(Matrix(read.effective_maps(*file.space)) == Matrix(own.effective_maps(*model.space)));
    CHECK(read.head.biases == own.head.biases);
    CHECK(read.recipe.uses_blocks == has_schedule);
    CHECK(read.recipe.memory_s == own.recipe.memory_s);
    CHECK(read.feedback_gain == own.feedback_gain);
  }
  CHECK(file.model->space->reference.values == model.space->reference.values);

  CHECK(file.model->classes == model.classes);
  CHECK(file.provenance.runs_size() == 2);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a model that is cut or changed anywhere is refused by name") {
  const TemporaryFolder folder;
  const std::string whole = model_bytes(folder);
  for (std::size_t at = 0; at < whole.size(); at += at < 100 ? 1 : 9973) {
    std::string changed = whole;
    changed[at] = static_cast<char>(changed[at] ^ 4);
    for (const std::string& bytes : {changed, whole.substr(0, at)}) {
      CHECK_THAT(error_of([&] { read_model(write_text(folder / "bad.model", bytes)); }),
                 says("bad.model: "));
    }
  }
}

TEST_CASE("an inconsistent model is refused even with a good checksum") {
  const TemporaryFolder folder;
  v1::Model good;
  REQUIRE(
      good.ParseFromString(model_bytes(folder).substr(FileHeader::kBytes + Hasher::kHexLength)));
  std::vector bad(10, good);
  bad[0].set_mask(good.mask_size() - 1, UINT32_MAX);
  bad[1].mutable_maps()->RemoveLast();
  bad[2].mutable_maps(0)->set_weights(0, NAN);
  bad[3].set_voxel_scales(0, 0);
  bad[4].mutable_grid()->set_size(0, 2);
  bad[5].clear_head();
  bad[6].set_selected(0, good.selected(1));
  bad[7].mutable_scheduled()->clear_head();
  bad[8].mutable_scheduled()->set_feedback_gain(-1);
  bad[9].mutable_drift_filter()->set_uses_blocks(true);
  for (const v1::Model& model : bad) {
    const std::string body = model.SerializeAsString();
    const Path path =
        write_text(folder / "bad.model", kModelHeader.bytes() + hash_hex(body) + body);
    CHECK_THAT(error_of([&] { read_model(path); }), says("cannot be used"));
  }
}

TEST_CASE("a journal cut at any byte gives every record before the cut") {
  const TemporaryFolder folder;
  JournalFile journal(folder / "whole");
  std::vector<std::size_t> ends;
  for (int i = 0; i < 4; ++i) {
    journal.append(volume_record(i, 20));
    journal.sync();
    ends.push_back(std::filesystem::file_size(folder / "whole"));
  }
  const std::string whole = read_file(folder / "whole", kMegabyte);
  for (std::size_t size = FileHeader::kBytes; size <= whole.size(); ++size) {
    // A power cut can also leave zeros where data was never written.
    for (const std::size_t zeros : {0, 64}) {
      JournalReader reader(
          write_text(folder / "cut", whole.substr(0, size) + std::string(zeros, '\0')));
      std::uint32_t count = 0;
      while (const auto record = reader.next()) CHECK(record->volume().number() == count++);
      CHECK(count == std::ranges::upper_bound(ends, size) - ends.begin());
    }
  }
}

TEST_CASE("a journal that cannot be written says so and still answers") {
  const TemporaryFolder folder;
  JournalWriter writer(write_text(folder / "file", "") / "session", "s");
  bool answered = false;
  writer.append(volume_record(0, 20), [&] { answered = true; });
  writer.finish();
  CHECK(answered);
  CHECK_THAT(writer.failure(), says("session"));
}

TEST_CASE("the example site file holds the defaults and mistakes name their line") {
  const SiteConfig example = read_site_config(BOLDLOOP_SOURCE "/config/site.toml");
  CHECK(example.grpc == SiteConfig().grpc);
  CHECK(example.data_dir == BOLDLOOP_SOURCE "/config" / SiteConfig().data_dir);
  CHECK(example.sender_timeout_s == SiteConfig().sender_timeout_s);
  CHECK(example.session_timeout_s == SiteConfig().session_timeout_s);
  const TemporaryFolder folder;
  for (const std::string mistake : {"gprc = 'x'", "grpc = 5", "sender_timeout_s = -1", "grpc = "}) {
    const Path path = write_text(folder / "site.toml", "# Ours\n" + mistake + "\n");
    CHECK_THAT(error_of([&] { read_site_config(path); }), says("site.toml, line 2"));
  }
}

}  // namespace boldloop::test
