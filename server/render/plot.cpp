#include "render/plot.hpp"

#include <array>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "render/page.hpp"

namespace boldloop {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kLayout =
    R"html(<figure class="plot"><svg viewBox="0 0 960 {{height}}" role="img" aria-label="{{y_label}}" font-size="11" fill="#555">
{{#bands}}<rect x="{{x}}" width="{{width}}" y="8" height="{{inner}}" fill="{{colour}}" opacity=".16"/>{{/bands}}
{{#y_ticks}}<path d="M64 {{at}}H950" stroke="#ddd"/><text x="58" y="{{at}}" dy="4" text-anchor="end">{{text}}</text>{{/y_ticks}}
{{#x_ticks}}<text x="{{at}}" y="{{height}}" dy="-21" text-anchor="middle">{{text}}</text>{{/x_ticks}}
<text x="507" y="{{height}}" dy="-5" text-anchor="middle">{{x_label}}</text>
<text transform="translate(13 {{middle}}) rotate(-90)" text-anchor="middle">{{y_label}}</text>
{{#lines}}<g stroke="{{colour}}" fill="none" stroke-linecap="round" stroke-linejoin="round"><path d="{{path}}" stroke-width="{{width}}"/><path d="{{dots}}" stroke-width="{{dot}}"/></g>{{/lines}}
</svg><figcaption>{{#legend}}<span><i style="background: {{colour}}; opacity: {{opacity}}"></i>{{name}}</span> {{/legend}}</figcaption></figure>)html";

struct Axis {
  double first_pixel = 0;
  double last_pixel = 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void cover(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }

  void pad(double share) {
    if (low > high) low = high = 0;
    const double margin = high > low ? share * (high - low) : 0.5;
    low -= margin;
    high += margin;
  }

  [[nodiscard]] double pixel(double value) const {
    return std::lerp(first_pixel, last_pixel, (value - low) / (high - low));
  }

  /// At most `count` round numbers.
  [[nodiscard]] Json ticks(int count) const {
    const double least = (high - low) / count;
    double step = std::pow(10, std::floor(std::log10(least)));
    step *= least / step > 5 ? 10 : least / step > 2 ? 5 : 2;
    Json found = Json::array();
    for (auto i = std::llround(std::ceil(low / step)); static_cast<double>(i) * step <= high; ++i) {
      const double value = static_cast<double>(i) * step;
      found.push_back({{"at", pixel(value)}, {"text", fmt::format("{:g}", value)}});
    }
    return found;
  }
};

Json line_json(const Plot::Line& line, const Axis& x, const Axis& y) {
  std::string path;
  std::string dots;
  bool is_drawing = false;
  for (const auto& [across, up] : line.points) {
    const bool was_drawing = std::exchange(is_drawing, std::isfinite(up));
    if (!is_drawing) continue;
    const std::string place = fmt::format("{:.1f} {:.1f}", x.pixel(across), y.pixel(up));
    path += (was_drawing ? "L" + place : "M" + place + "h0");
    if (line.has_dots) dots += "M" + place + "h0";
  }
  return {{"colour", line.colour},
          {"path", path},
          {"dots", dots},
          {"width", line.width},
          {"dot", line.width + 4}};
}

Json legend_of(const Plot& plot) {
  Json legend = Json::array();
  std::set<std::string> seen{""};
  const auto add = [&](const auto& part, double opacity) {
    if (seen.insert(part.name).second)
      legend.push_back({{"name", part.name}, {"colour", part.colour}, {"opacity", opacity}});
  };
  for (const Plot::Line& line : plot.lines) add(line, 1);
  for (const Plot::Band& band : plot.bands) add(band, 0.25);
  return legend;
}

}  // namespace

std::string plot_colour(std::size_t index) {
  constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};
  return kColours[index % kColours.size()];
}

std::string draw(const Plot& plot) {
  constexpr std::size_t kMostCategories = 12;
  Axis x{64, 950};
  Axis y{plot.height - 36.0, 8};
  for (const Plot::Line& line : plot.lines) {
    for (const auto& [across, up] : line.points) {
      x.cover(across);
      y.cover(up);
    }
  }
  for (const Plot::Band& band : plot.bands) x.cover(band.to);
  for (const double value : plot.y_includes) y.cover(value);
  x.pad(plot.categories.empty() ? 0 : 0.07);
  y.pad(0.06);

  Json content{{"height", plot.height},
               {"inner", y.first_pixel - y.last_pixel},
               {"middle", (y.first_pixel + y.last_pixel) / 2},
               {"x_label", plot.x_label},
               {"y_label", plot.y_label},
               {"y_ticks", y.ticks(plot.height / 25)},
               {"x_ticks", plot.categories.empty() ? x.ticks(15) : Json::array()},
               {"legend", legend_of(plot)}};
  for (std::size_t i = 0; i < plot.categories.size();
       i += 1 + plot.categories.size() / kMostCategories) {
    content["x_ticks"].push_back(
        {{"at", x.pixel(static_cast<double>(i + 1))}, {"text", plot.categories[i]}});
  }
  for (const Plot::Band& band : plot.bands) {
    const double left = std::max(x.pixel(band.from), x.first_pixel);
    content["bands"].push_back(
        {{"x", left}, {"width", x.pixel(band.to) - left}, {"colour", band.colour}});
  }
  for (const Plot::Line& line : plot.lines) content["lines"].push_back(line_json(line, x, y));
  return render_page(kLayout, content);
}

}  // namespace boldloop
