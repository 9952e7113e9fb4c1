#include <nlohmann/json.hpp>

#include "imaging/nifti_reader.hpp"
#include "imaging/nifti_writer.hpp"
#include "offline/mask_placement.hpp"
#include "store/bids.hpp"
#include "support.hpp"

namespace boldloop::test {
namespace {

Path write_run(const Path& path, double repetition_time_s) {
  std::filesystem::create_directories(path.parent_path());
  Image image(centred_grid({5, 4, 3}, {2, 3, 4}));
  image.array().setRandom();
  write_nifti(path, image.grid, std::vector(6, StoredVolume::as_float32(image)),
              {repetition_time_s});
  return path;
}

std::vector<Image> read_all(const Path& path) {
  NiftiReader reader(path);
  std::vector<Image> images;
  while (const auto volume = reader.next()) images.push_back(volume->decode(reader.header().grid));
  return images;
}

void check_against(const std::vector<Image>& images, const nlohmann::json& expected) {
  const Grid& grid = images.front().grid;
  for (int row = 0; row < 3; ++row) {
    CHECK(grid.size[row] == expected["shape"][row]);
    for (int column = 0; column < 4; ++column) {
      CHECK(grid.index_to_world(row, column) ==
            Approx(expected["affine_ras"][row][column].get<double>()).margin(1e-3));
    }
  }
  double sum = 0;
  Eigen::Index not_numbers = 0;
  for (const Image& image : images) {
    sum += image.array().isNaN().select(0, image.array()).cast<double>().sum();
    not_numbers += image.array().isNaN().count();
  }
  CHECK(sum == Approx(expected["sum_scaled"].get<double>()).epsilon(1e-6));
  CHECK(not_numbers == expected["nan_count"]);
  for (const auto& probe : expected["probes"]) {
    auto at = probe["index"].get<std::vector<std::size_t>>();
    at.resize(4);
    CHECK(images.at(at[3]).values[at[0] + at[1] * grid.stride(1) + at[2] * grid.stride(2)] ==
          Approx(probe["value"].get<double>()).epsilon(1e-6));
  }
}

}  // namespace

TEST_CASE("every real NIfTI variant reads as its reference says") {
  if (!has_real_data()) return;
  const auto cases = nlohmann::json::parse(read_file(real_data("nifti/expected.json"), kMegabyte));
  REQUIRE(cases.size() >= 8);
  for (const auto& entry : cases.items()) {
    INFO(entry.key());
    const Path path = real_data("nifti/in") / entry.key();
    const std::vector<Image> images = read_all(path);
    check_against(images, entry.value());
    if (images.size() > 1) {
      CHECK(open_run(path).info.acquisition.repetition_time_s == 2);
    } else {
      CHECK_THAT(error_of([&] { open_run(path); }), says("a run is a 4D image"));
    }
  }
}

TEST_CASE("a NIfTI file cut anywhere is refused by name") {
  const TemporaryFolder folder;
  const std::string name = GENERATE("run.nii", "run.nii.gz");
  const std::string whole = read_file(write_run(folder / name, 2), kMegabyte);
  CHECK(read_all(folder / name).size() == 6);
  for (std::size_t size = 0; size < whole.size(); size += 7) {
    const Path cut = write_text(folder / ("cut-" + name), whole.substr(0, size));
    INFO(size);
    CHECK_THAT(error_of([&] { read_all(cut); }), says(cut.string()));
  }
}

TEST_CASE("the TR comes from the nearest sidecar and is never guessed") {
  const TemporaryFolder folder;
  const Path run = write_run(folder / "sub-1/func/sub-1_task-a_run-1_bold.nii", 0.8);
  const auto tr = [&] { return open_run(run).info.acquisition.repetition_time_s; };
  CHECK(tr() == 0.8);
  write_text(folder / "dataset_description.json", "{}");
  write_text(folder / "task-b_bold.json", R"({"RepetitionTime": 3})");
  CHECK(tr() == 0.8);
  write_text(folder / "task-a_bold.json", R"({"RepetitionTime": 1.5})");
  write_text(folder / "sub-1/func/sub-1_task-a_run-1_bold.json", R"({"EchoTime": 0.03})");
  CHECK(tr() == 1.5);
  write_text(folder / "sub-1/func/sub-1_task-a_run-1_bold.json", R"({"RepetitionTime": "fast"})");
  CHECK_THAT(error_of(tr), says("run-1_bold.json"));

  const Path untimed = write_run(folder / "untimed.nii", 0);
  CHECK_THAT(error_of([&] { open_run(untimed); }), says("--tr"));
  CHECK(open_run(untimed, {.exports = {.repetition_time_s = 1.2}})
            .info.acquisition.repetition_time_s == 1.2);
}

TEST_CASE("events files are found by BIDS inheritance and never from another run") {
  const TemporaryFolder folder;
  const Path run = folder / "sub-1/func/sub-1_task-a_run-1_bold.nii.gz";
  write_text(folder / "dataset_description.json", "{}");
  write_text(folder / "sub-1/func/sub-1_task-a_run-2_events.tsv", "");
  CHECK_FALSE(find_events_file(run));
  const Path shared = write_text(folder / "task-a_events.tsv", "");
  CHECK(find_events_file(run) == shared);
  const Path own = write_text(folder / "sub-1/func/sub-1_task-a_run-1_events.tsv", "");
  CHECK(find_events_file(run) == own);
}

TEST_CASE("a mask on a finer and flipped grid selects the same place") {
  const TemporaryFolder folder;
  const Grid grid = centred_grid({10, 10, 10}, {4, 4, 4});
  Image mask(centred_grid({40, 20, 20}, {-1, 2, 2}));
  for (std::size_t i = 0; i < mask.values.size(); ++i) {
    mask.values[i] = mask.grid.position_of(i).x() > 8 ? 7 : 0;
  }
  write_nifti(folder / "mask.nii", {&mask, 1});
  const auto place = [&] {
    ModelSpace space{Image(grid, 1)};
    return place_masks(space, {.file = folder / "mask.nii"}).front().voxels;
  };
  const VoxelList voxels = place();
  CHECK(voxels.size() == 300);
  CHECK(std::ranges::all_of(voxels, [&](auto voxel) { return grid.position_of(voxel).x() > 8; }));

  mask.grid.index_to_world.translation().z() += 500;
  write_nifti(folder / "mask.nii", {&mask, 1});
  CHECK_THAT(error_of(place), says("covers no voxel"));
}

}  // namespace boldloop::test
