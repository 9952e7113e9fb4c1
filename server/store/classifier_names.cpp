#include "store/classifier_names.hpp"

#include <boost/algorithm/string/split.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace boldloop {

std::vector<const Classifier*> parse_classifiers(const std::string& name) {
  std::vector<std::string> parts;
  boost::split(parts, name, [](char c) { return c == '+'; });
  std::vector<const Classifier*> chosen;
  for (const std::string& part : parts) {
    const Classifier* classifier = find_classifier(part);
    if (classifier == nullptr) {
      std::vector<std::string> known{kAutomatic};
      for (const Classifier& other : classifiers()) known.emplace_back(other.name);
      throw Error("there is no classifier '{}'. Choose from {}.", part, listed(known));
    }
    if (parts.size() > 1 && !classifier->averages)
      throw Error("'{}' cannot be averaged; lda, logistic and svm can.", part);
    chosen.push_back(classifier);
  }
  return chosen;
}

}  // namespace boldloop
