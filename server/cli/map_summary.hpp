#pragma once

#include "offline/maps/map_files.hpp"
#include "store/json_message.hpp"

namespace boldloop::cli {

Json map_json(const MapData& data, const ActivationMap& map, const MapOptions& options);
Json clusters_json(const std::vector<Cluster>& clusters);
/// `summary` is from `map_json`, with the "threshold" that was used and its "clusters".
void print_map_summary(const Json& summary, const ActivationMap& map, const MapFiles& files);

}  // namespace boldloop::cli
