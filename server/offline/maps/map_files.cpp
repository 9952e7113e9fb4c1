#include "offline/maps/map_files.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "imaging/nifti_writer.hpp"
#include "render/picture.hpp"

namespace boldloop {

MapFiles::MapFiles(const Path& output, std::size_t run_count) : scores(output) {
  const std::string name = output.string();
  const std::string stem = name.substr(0, name.rfind(".nii"));
  const std::string ending = name.substr(stem.size());
  t = stem + "_t" + ending;
  mask = stem + "_mask" + ending;
  clusters = stem + "_clusters.tsv";
  for (std::size_t i = 1;; ++i) {
    const Path design = fmt::format("{}_design-{}.tsv", stem, i);
    if (i > run_count && !std::filesystem::exists(design)) break;
    designs.push_back(design);
  }
  picture = stem + ".png";
}

std::vector<Path> MapFiles::all() const {
  std::vector<Path> files{scores, t, mask, clusters, picture};
  files.insert(files.end(), designs.begin(), designs.end());

  return files;
}

void MapFiles::write(const MapData& data, const ActivationMap& map,
                     const std::vector<Cluster>& found) const {
  const Image image = as_image(data.space, map.scores);
  const Image labels = label_clusters(image.grid, found);
  Image shown = image;
  shown.array() *= labels.array().min(1);
  std::filesystem::remove(t);
  for (const Path& design : designs) std::filesystem::remove(design);
  std::vector<Vec3> peaks(found.size());
  std::ranges::transform(found, peaks.begin(), &Cluster::peak_mm);
  const std::vector<std::function<void()>> writers{
      [&] { write_file_atomically(picture, map_picture(data.mean, shown, peaks)); },
      [&] { write_nifti(scores, {&image, 1}); },
      [&] {
        if (map.glm) write_nifti(t, std::array{as_image(data.space, map.glm->t)});
      },
      [&] { write_nifti(mask, {&labels, 1}); },
      [&] { write_file_atomically(clusters, cluster_table(image.grid, found)); },
      [&] {
        for (const MapRun& run : data.runs)
          write_file_atomically(designs[run.place], run.design.table());
      }};
  parallel_for(writers.size(), [&](std::size_t i) { writers[i](); });
}

}  // namespace boldloop
