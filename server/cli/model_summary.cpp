#include "cli/model_summary.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "cli/json_output.hpp"
#include "offline/weight_images.hpp"
#include "store/file_header.hpp"
#include "store/messages.hpp"

namespace boldloop::cli {
namespace {

void print_text(const ModelFile& file) {
  const Model& model = *file.model;
  const v1::Provenance& provenance = file.provenance;
  const Grid& grid = model.space->reference.grid;
  const Vec3 spacing = grid.spacing_mm();
  fmt::print("Classifier  {}\n", provenance.classifier());
  if (model.classes.empty()) {
    fmt::print("Target      {:?}, from {:g} to {:g}\n", model.target, model.target_range[0],
               model.target_range[1]);
  } else {
    fmt::print("Classes     {}\n", fmt::join(model.classes, ", "));
  }
  if (!provenance.runs().empty()) {
    fmt::print("Volumes     {}, at a label delay of {:g} s\n",
               fmt::join(provenance.class_volumes(), ", "), provenance.label_delay_s());
    fmt::print("Options     {}\n", provenance.options());
    fmt::print("{:12}{:.3f} on held-out {}; optimistic, as these chose the settings\n",
               model.classes.empty() ? "Correlation" : "Accuracy", provenance.validation_accuracy(),
               provenance.validation());
  }
  fmt::print("Space       {} at {:.3g} x {:.3g} x {:.3g} mm, {} voxels in the mask\n", grid.shape(),
             spacing[0], spacing[1], spacing[2], model.space->mask.size());
  fmt::print("Maps        {}\n", fmt::join(map_names(model), ", "));
  for (const v1::TrainingRun& run : provenance.runs()) {
    fmt::print("Run         {:?}, {} volumes at a TR of {:g} s\n", run.file_name(), run.volumes(),
               run.repetition_time_s());
  }
  fmt::print("Made        {:%Y-%m-%d %H:%M} UTC by boldloop {}\n",
             fmt::gmtime(static_cast<std::time_t>(provenance.created_unix_s())),
             provenance.software_version());
  fmt::print("Checksum    {}\n", file.hash);
}

}  // namespace

void print_model_summary(const ModelFile& file, bool json) {
  if (!json) {
    print_text(file);
    return;
  }
  const Model& model = *file.model;
  print_json({{"format_version", from_bytes(file.bytes.substr(kModelHeader.magic.size(), 4))},
              {"checksum", file.hash},
              {"classifier", file.provenance.classifier()},
              {"classes", model.classes},
              {"options", file.provenance.options()},
              {"grid", to_json(to_message(model.space->reference.grid))},
              {"mask_voxels", model.space->mask.size()},
              {"maps", map_names(model)},
              {"provenance", to_json(file.provenance)}});
}

}  // namespace boldloop::cli
