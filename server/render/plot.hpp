#pragma once

#include <string>
#include <utility>
#include <vector>

namespace boldloop {

struct Plot {
  struct Line {
    /// For the legend, unless it is empty.
    std::string name;
    std::string colour;
    /// A y that is not a number breaks the line.
    std::vector<std::pair<double, double>> points;
    bool has_dots = false;
    double width = 1.5;
  };
  /// A shaded stretch of the x axis.
  struct Band {
    std::string name;
    std::string colour;
    double from = 0;
    double to = 0;
  };

  std::string x_label;
  std::string y_label;
  int height = 150;
  /// The y axis covers these as well as the lines.
  std::vector<double> y_includes;
  /// Labels at x = 1, 2 and so on, in place of numbers.
  std::vector<std::string> categories;
  std::vector<Band> bands;
  std::vector<Line> lines;
};

/// An HTML figure with an SVG and a legend. All names stay text.
std::string draw(const Plot& plot);

/// Colours that most people can tell apart (Okabe and Ito), in turn.
std::string plot_colour(std::size_t index);

}  // namespace boldloop
