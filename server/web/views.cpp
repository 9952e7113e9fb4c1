#include "web/views.hpp"

#include "base/conflict.hpp"
#include "render/alignment_picture.hpp"
#include "render/picture.hpp"
#include "render/png.hpp"
#include "session/localiser_score.hpp"
#include "signal/source_reader.hpp"
#include "store/messages.hpp"
#include "study/report/report.hpp"
#include "study/source_pictures.hpp"

namespace boldloop::web {
namespace {

Warp warp_of(const Alignment& ruling) {
  return boldloop::warp_of(to_message(ruling), ruling.adaptation.get());
}

/// All of them on the reference's grid, each with a peak of 1. The latest are kept, since a
/// dashboard asks at every volume.
std::shared_ptr<const Image> overlay_of(const LiveView::Scene& scene) {
  static std::mutex mutex;
  static std::weak_ptr<const std::vector<Ruling>> cached_for;
  static std::shared_ptr<const Image> cached;
  if (!scene.placed) return std::make_shared<Image>();
  const std::lock_guard lock(mutex);
  if (cached_for.lock() == scene.placed) return cached;
  Image sum(scene.reference->grid);
  for (const Ruling& one : *scene.placed) {
    if (!one.source) continue;
    const Image weights = weights_on(*one.source, sum.grid, warp_of(one.alignment));
    sum.array() += weights.array() /
                   std::max(weights.array().abs().maxCoeff(), std::numeric_limits<float>::min());
  }
  cached_for = scene.placed;
  return cached = std::make_shared<Image>(std::move(sum));
}

Json preview(const Source& source, const std::shared_ptr<const Image>& reference) {
  const auto space = source.space();
  if (!reference)
    return {{"overlay",
             overlay_picture(space->reference, weights_on(source, space->reference.grid, {}))}};
  const Alignment ruling = try_on(source, reference);
  return {{"alignment", to_json(to_message(ruling))},
          {"outline", png_data_url(outline_picture(*space, *reference, warp_of(ruling)))},
          {"overlay",
           overlay_picture(*reference, weights_on(source, reference->grid, warp_of(ruling)))}};
}

}  // namespace

Response slices(Registry& registry, const Request& request) {
  const LiveView::Scene scene = registry.session(request.text("session"))->view().scene();
  if (!scene.volume) throw Conflict("no volume has come yet.");
  return {.type = "image/png", .body = at_low_priority([&] {
                                 Image volume = scene.volume->decode(scene.grid);
                                 volume.zero_non_numbers();
                                 return slices_picture(volume, *overlay_of(scene),
                                                       scene.reference_to_volume.inverse());
                               })};
}

Response alignment(Registry& registry, const Request& request) {
  const LiveView::Scene scene = registry.session(request.text("session"))->view().scene();
  if (!scene.placed) throw Conflict("nothing has been aligned yet.");
  const Ruling worst = std::ranges::min(*scene.placed, {}, [](const Ruling& one) {
    return std::pair(!one.alignment.refusal, one.alignment.similarity);
  });
  return {.type = "image/png",
          .body = at_low_priority([&] {
            return outline_picture(worst.source ? *worst.source->space() : ModelSpace{*worst.head},
                                   *scene.reference, warp_of(worst.alignment));
          })};
}

Response go_ahead(Registry& registry, const Request& request) {
  const auto session = registry.session(request.text("session"));
  Visit& visit = session->visit();

  const LiveView::Scene scene = session->view().scene();
  const auto reference = scene.is_reference_in_doubt ? nullptr : scene.reference;
  Json sources = Json::array();
  for (const v1::Source* source : visit.needed_sources()) {
    const Source loaded =
        source_of(visit.study().file.settings, source->name(), *visit.sources().load(*source));
    Json& entry = sources.emplace_back(at_low_priority([&] { return preview(loaded, reference); }));
    entry["status"] = to_json(status_after_scoring(*session, *source));
  }
  return {.body = json_line({{"sources", sources}})};
}

Response report(Registry& registry, const Request& request) {
  Path folder = registry.site().data_dir;
  if (!request.text("session").empty()) {
    const auto session = registry.session(request.text("session"));
    session->require_journal();
    folder = session->folder();
  }
  return {.type = "text/html; charset=utf-8",
          .body = at_low_priority([&] { return report_page(ReportData::read(folder)); })};
}

}  // namespace boldloop::web
