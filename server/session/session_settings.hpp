#pragma once

#include <memory>

#include "store/model_file.hpp"
#include "store/site_config.hpp"

namespace boldloop {

/// What all sessions of a daemon share.
struct SessionSettings {
  SiteConfig site;
  std::shared_ptr<const ModelFile> model;
  /// The class whose probability is the feedback; kNoLabel for whichever is decoded.
  int target = kNoLabel;
};

}  // namespace boldloop
