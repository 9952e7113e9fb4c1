#include "signal/source.hpp"

namespace boldloop {
namespace {

std::shared_ptr<const ModelSpace> space_of(const DecoderSource& source) {
  return source.model->space;
}
std::shared_ptr<const ModelSpace> space_of(const auto& source) { return source.space; }

}  // namespace

std::shared_ptr<const ModelSpace> Source::space() const {
  return std::visit([](const auto& source) { return space_of(source); }, kind);
}

}  // namespace boldloop
