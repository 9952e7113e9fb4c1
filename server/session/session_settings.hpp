#pragma once

#include <memory>

#include "session/outage.hpp"
#include "store/model_file.hpp"
#include "store/site_config.hpp"
#include "study/study.hpp"

namespace boldloop {

/// What all sessions of a daemon share. With neither a model nor a study, they only record.
struct SessionSettings {
  SiteConfig site;
  std::shared_ptr<const ModelFile> model;
  /// The class whose probability is the feedback; kNoLabel for whichever is decoded.
  int target = kNoLabel;
  std::shared_ptr<Study> study;
  Outage outage;

  /// An empty one outside a study.
  [[nodiscard]] const v1::Study& study_settings() const {
    return study ? study->file.settings : v1::Study::default_instance();
  }
  [[nodiscard]] const std::vector<Output>& outputs() const {
    return study ? study->file.outputs : site.outputs;
  }
};

/// With the site's model, if it has one. Throws if that cannot be served.
SessionSettings model_settings(const SiteConfig& site);

}  // namespace boldloop
