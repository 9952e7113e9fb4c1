#include "models/classifiers.hpp"

#include <algorithm>
#include <array>

namespace boldloop {

std::span<const Classifier> classifiers() {
  static constexpr std::array kAll{
      Classifier{.name = "svm", .fit = fit_svm, .has_cost = true, .quick = true, .averages = true},
      Classifier{.name = "svm-rbf", .fit = fit_svm_rbf, .has_cost = true, .has_gamma = true},
      Classifier{.name = "svr", .fit = fit_svr, .has_cost = true, .quick = true},
      Classifier{
          .name = "lda", .fit = fit_lda, .has_shrinkage = true, .quick = true, .averages = true},
      Classifier{.name = "logistic", .fit = fit_logistic, .has_cost = true, .averages = true},
      Classifier{.name = "nn", .fit = fit_network, .has_cost = true},
      Classifier{.name = "crf", .fit = fit_crf, .has_cost = true, .temporal = true},
      Classifier{.name = "sbc", .fit = fit_sbc, .sparse = true},
      Classifier{.name = "sbc-lin", .fit = fit_sbc_lin, .sparse = true},
      Classifier{.name = "rs-sbc", .fit = fit_rs_sbc, .sparse = true, .ensemble = true}};
  return kAll;
}

const Classifier* find_classifier(std::string_view name) {
  const auto all = classifiers();
  const auto found = std::ranges::find(all, name, &Classifier::name);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace boldloop
