#include "cli/model_summary.hpp"

#include <ranges>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "cli/json_output.hpp"
#include "offline/weight_images.hpp"
#include "store/file_header.hpp"
#include "store/messages.hpp"

namespace boldloop::cli {
namespace {

void print_space(const ModelSpace& space, const v1::Provenance& provenance) {
  const Vec3 spacing = space.reference.grid.spacing_mm();
  fmt::print("Space       {} at {:.3g} x {:.3g} x {:.3g} mm, {} voxels in the mask{}\n",
             space.reference.grid.shape(), spacing[0], spacing[1], spacing[2], space.mask.size(),
             space.from_mni ? "; it knows MNI space" : "");
  if (space.group) {
    fmt::print("Group       {} people{}\n", provenance.people_size(),
               space.group->mirrors ? ", mirrored to be affected on the left" : "");
  }
  if (space.adaptation) {
    fmt::print("Adapted     to one {}head, with a similarity of {:.2f}\n",
               space.adaptation->is_mirrored() ? "mirrored " : "", space.adaptation->similarity);
  }
  for (const v1::MaskReport& mask : provenance.masks()) {
    fmt::print("Mask        {:?}: {} voxels, coverage {:.0f}%, tSNR {:.0f}\n", mask.name(),
               mask.voxels(), 100 * mask.coverage(), mask.tsnr());
  }
  for (const Acquisition& each : space.acquisitions)
    fmt::print("{:12}{}\n", space.adaptation ? "Expects" : "Scanned at", each.description());
}

void print_runs(const v1::Provenance& provenance) {
  constexpr int kMostRuns = 12;
  for (const v1::TrainingRun& run : provenance.runs() | std::views::take(kMostRuns)) {
    fmt::print("Run         {:?}, {} volumes at a TR of {:g} s\n", run.file_name(), run.volumes(),
               run.repetition_time_s());
  }
  if (provenance.runs_size() > kMostRuns)
    fmt::print("            and {} more\n", provenance.runs_size() - kMostRuns);
  if (!provenance.continued_from().empty()) {
    fmt::print("Continues   model {:.12}, which keeps a share of {:g}\n",
               provenance.continued_from(), provenance.kept_share());
  }
}

std::vector<std::string> maps_of(const ModelFile& file) {
  return file.model ? map_names({file.model}) : std::vector<std::string>{"mean"};
}

void print_fits(const Model& model, const v1::Provenance& provenance) {
  if (model.classes.empty()) {
    fmt::print("Target      {:?}, from {:g} to {:g}\n", model.target, model.target_range[0],
               model.target_range[1]);
  } else {
    fmt::print("Classes     {}\n", fmt::join(model.classes, ", "));
  }
  if (provenance.runs().empty()) return;
  fmt::print("Volumes     {}, at a label delay of {:g} s\n",
             fmt::join(provenance.class_volumes(), ", "), provenance.label_delay_s());
  fmt::print("Options     {}\n", provenance.options());
  fmt::print(
      "{:12}{:.3f} on held-out {}; optimistic, as these chose the settings (see `evaluate`)\n",
      model.classes.empty() ? "Correlation" : "Accuracy", provenance.validation_accuracy(),
      provenance.validation());
  fmt::print("In a study  {}\n",
             model.scheduled
                 ? fmt::format("{:.3f}, with {}", provenance.scheduled_validation_accuracy(),
                               provenance.scheduled_options())
                 : "the same, as it has no fit for runs with a schedule");
}

void print_text(const ModelFile& file) {
  const v1::Provenance& provenance = file.provenance;
  fmt::print("Classifier  {}\n", provenance.classifier());
  if (file.model) print_fits(*file.model, provenance);
  print_space(*file.space, provenance);
  fmt::print("Maps        {}\n", fmt::join(maps_of(file), ", "));
  print_runs(provenance);
  const auto made = static_cast<std::time_t>(provenance.created_unix_s());
  fmt::print("Made        {}by boldloop {}\n",
             made == 0 ? "" : fmt::format("{:%Y-%m-%d %H:%M} UTC ", fmt::gmtime(made)),
             provenance.software_version());
  fmt::print("Checksum    {}\n", file.hash);
}

}  // namespace

void print_model_summary(const ModelFile& file, bool json) {
  if (json) {
    print_json(model_json(file));
  } else {
    print_text(file);
  }
}

Json model_json(const ModelFile& file) {
  Json acquisitions = Json::array();
  for (const Acquisition& each : file.space->acquisitions)
    acquisitions.push_back({{"repetition_time_s", each.repetition_time_s},
                            {"echo_time_ms", each.echo_time_ms},
                            {"phase_encoding", each.phase_encoding_name()}});
  return {{"format_version", from_bytes(file.bytes.substr(kModelHeader.magic.size(), 4))},
          {"checksum", file.hash},
          {"classifier", file.provenance.classifier()},
          {"classes", file.model ? file.model->classes : std::vector<std::string>()},
          {"options", file.provenance.options()},
          {"grid", to_json(to_message(file.space->reference.grid))},
          {"mask_voxels", file.space->mask.size()},
          {"maps", maps_of(file)},
          {"has_scheduled_fit", file.model && file.model->scheduled},
          {"group", file.space->group.has_value()},
          {"adapted", file.space->adaptation != nullptr},
          {"has_mni_transform", file.space->from_mni.has_value()},
          {"acquisitions", acquisitions},
          {"provenance", to_json(file.provenance)}};
}

}  // namespace boldloop::cli
