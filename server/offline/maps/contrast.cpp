#include "offline/maps/contrast.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace boldloop {
namespace {

constexpr std::string_view kOperators = "+-*/()>";

/// Recursive descent. Names may hold blanks, digits and signs, so the longest known one is taken.
class Parser {
 public:
  Parser(std::string text, const std::vector<std::string>& conditions)
      : rest_(std::move(text)), conditions_(&conditions) {}

  Eigen::VectorXd whole() {
    Eigen::VectorXd weights = sum();
    if (take('>')) weights -= sum();
    if (!rest_.empty())
      throw Error("it cannot be read from {:?} on. Write it like \"a - b\".", rest_);
    return weights;
  }

 private:
  bool take(char sign) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_ = trimmed(rest_.substr(1));
    return true;
  }

  Eigen::VectorXd sum() {
    Eigen::VectorXd weights = Eigen::VectorXd::Zero(std::ssize(*conditions_));
    for (bool first = true;; first = false) {
      const bool minus = take('-');
      if (!minus && !take('+') && !first) return weights;
      weights += (minus ? -1 : 1) * term();
    }
  }

  Eigen::VectorXd term() {
    double factor = 1;
    const std::size_t digits = std::min(rest_.find_first_not_of("0123456789."), rest_.size());
    if (digits > 0 && (trimmed(rest_.substr(digits)).starts_with('*') || name_length() == 0)) {
      const bool scales =
          trimmed(rest_.substr(digits)).find_first_of("+-/)>") != 0 && digits < rest_.size();
      if (scales) factor = number();
      take('*');
    }
    Eigen::VectorXd weights = factor * operand();
    while (true) {
      if (take('*')) {
        weights *= number();
      } else if (take('/')) {
        weights /= number();
      } else {
        return weights;
      }
    }
  }

  Eigen::VectorXd operand() {
    if (name_length() == 0 && take('(')) {
      const Eigen::VectorXd inner = sum();
      if (!take(')')) throw Error("a bracket is never closed. Close or remove it.");
      return inner;
    }
    const std::size_t length = name_length() > 0 ? name_length() : rest_.find_first_of(kOperators);
    const std::string name = trimmed(rest_.substr(0, length));
    rest_.erase(0, length);
    Eigen::VectorXd weights = Eigen::VectorXd::Zero(std::ssize(*conditions_));
    if (name.empty()) throw Error("a condition is missing. Write it like \"a - b\".");
    if (const auto place = find_name(*conditions_, name)) {
      weights[static_cast<Eigen::Index>(*place)] = 1;
    } else if (folded(name) != "rest") {
      throw Error("no event is called {:?}. The conditions are {}.", name, listed(*conditions_));
    }
    return weights;
  }

  double number() {
    const std::size_t digits = rest_.find_first_not_of("0123456789.");
    const auto value = parse_number(rest_.substr(0, digits));
    if (!value || *value == 0) throw Error("a number above 0 is expected at {:?}.", rest_);
    rest_ = trimmed(rest_.erase(0, digits));
    return *value;
  }

  /// Of the longest condition that the rest starts with, as a whole word; 0 if there is none.
  [[nodiscard]] std::size_t name_length() const {
    for (std::size_t end = rest_.size(); end > 0; --end) {
      const bool ends = end == rest_.size() || kOperators.find(rest_[end]) != std::string::npos;
      if (ends && find_name(*conditions_, trimmed(rest_.substr(0, end)))) return end;
    }
    return 0;
  }

  std::string rest_;
  const std::vector<std::string>* conditions_;
};

}  // namespace

Eigen::VectorXd parse_contrast(const std::string& text,
                               const std::vector<std::string>& conditions) {
  constexpr std::size_t kLongest = 1000;
  if (text.size() > kLongest) throw Error("the contrast is longer than {} characters.", kLongest);
  std::string plain = text;
  for (const char* dash : {"\u2212", "\u2013"}) {  // As word processors set a minus.
    const auto has_it = [&](const std::string& name) { return boost::contains(name, dash); };
    if (std::ranges::none_of(conditions, has_it)) boost::replace_all(plain, dash, "-");
  }
  return about(fmt::format("the contrast {:?}", text), [&] {
    Eigen::VectorXd weights = Parser(trimmed(plain), conditions).whole();
    if (weights.isZero() || !weights.allFinite())
      throw Error("it gives no condition any weight. Write it like \"a - b\".");
    return weights;
  });
}

}  // namespace boldloop
