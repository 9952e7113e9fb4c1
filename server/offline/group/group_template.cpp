#include "offline/group/group_template.hpp"

#include <algorithm>

#include <Eigen/SVD>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "imaging/masks.hpp"
#include "offline/person_files.hpp"

namespace boldloop {
namespace {

using People = std::vector<std::pair<std::string, Person>>;

struct Match {
  const People::value_type* who = nullptr;
  Normalisation found;
};

/// Of those who fit.
template <typename Target>
std::vector<Match> match_all(const People& people, const Target& target_for,
                             const NormalisationOptions& options, std::string& failure) {
  std::vector<Match> matches(people.size());
  parallel_for(people.size(), [&](std::size_t i) {
    matches[i] = {&people[i], people[i].second.normalise_to(target_for(people[i].first), options)};
  });
  std::erase_if(matches, [&](const Match& match) {
    if (!match.found.failure.empty()) failure = match.found.failure;
    return !match.found.failure.empty();
  });
  return matches;
}

/// Takes the bias towards the first target's shape out of the warps (Guimond et al. 2000).
void move_to_mean_shape(std::vector<Match>& matches, const Grid& grid) {
  const Points all(grid);
  Eigen::MatrixX3f mean = Eigen::MatrixX3f::Zero(all.matrix().rows(), 3);
  for (const Match& match : matches) {
    const Warp& warp = match.found.fixed_to_moving;
    const Eigen::JacobiSVD<Eigen::Matrix3d> svd(warp.affine().linear(),
                                                Eigen::ComputeFullU | Eigen::ComputeFullV);
    Affine pose(svd.matrixU() * svd.matrixV().transpose());
    pose.translation() = warp.affine() * grid.centre() - pose.linear() * grid.centre();
    mean += warp(all).moved(pose.inverse()).matrix() / static_cast<float>(matches.size());
  }
  const Points earlier = Warp::through(grid, Points(mean)).inverse(grid)(all);
  for (Match& match : matches) {
    match.found.fixed_to_moving = Warp::through(grid, match.found.fixed_to_moving(earlier));
  }
}

GroupTemplate::Member member_of(const Match& match, const Grid& grid) {
  constexpr float kIntensity = 1000;
  const Brain own = match.who->second.brain();
  const Warp& warp = match.found.fixed_to_moving;
  Brain brain{resample(own.image, grid, warp).image, resample(own.mask, grid, warp).image,
              resample(own.known, grid, warp).zero_outside()};
  brain.image.array() *= kIntensity * (brain.mask.array() * brain.known.array()).sum() /
                         (brain.image.array() * brain.known.array()).sum();
  return {match.who->first, brain};
}

/// Sets the reference and what is unseen. Each voxel is the mean of the members who show it.
void average(const std::vector<GroupTemplate::Member>& members, const std::string* left_out,
             ModelSpace& space) {
  const Grid& grid = members.front().brain.image.grid;
  Brain sum{Image(grid), Image(grid), Image(grid)};
  for (const auto& [key, brain] : members) {
    if (left_out != nullptr && key == *left_out) continue;
    sum.image.array() += brain.known.array() * brain.image.array();
    sum.mask.array() += brain.known.array() * brain.mask.array();
    sum.known.array() += brain.known.array();
  }
  const auto inside = sum.known.array() > 0.5F && 2 * sum.mask.array() >= sum.known.array();
  space.reference = Image(grid);
  space.reference.array() = inside.select(sum.image.array() / sum.mask.array(), 0);
  sum.known.array() = (sum.known.array() <= 0.5F).cast<float>();
  if (space.group) space.group->unseen = voxels_above(sum.known, 0.5F);
}

GroupTemplate mean_of(const std::vector<Match>& matches, const Grid& grid,
                      const TemplateOptions& options) {
  GroupTemplate result{.space = {.group = GroupSpace{options.freedom, options.mirrors}}};
  for (const Match& match : matches) result.members.push_back(member_of(match, grid));
  average(result.members, nullptr, result.space);
  result.space.mask = voxels_above(result.space.reference, 0);
  return result;
}

Eigen::AlignedBox3d bounds_of(const Brain& brain) {
  return Points(brain.mask.grid, voxels_above(brain.mask, 0.5F)).bounds();
}

/// The people's brains, centred on the origin; the most usual in size first.
std::vector<Brain> first_targets(const People& people) {
  std::vector<Brain> brains;
  for (const auto& [key, person] : people) {
    const Brain brain = person.brain().moved(person.mirrored ? mirror() : Affine::Identity());
    if (brain.litres() > 0)
      brains.push_back(brain.moved(Affine(Eigen::Translation3d(-bounds_of(brain).center()))));
  }
  std::ranges::stable_sort(brains, {}, &Brain::litres);
  std::ranges::rotate(brains, brains.begin() + std::ssize(brains) / 2);
  return brains;
}

}  // namespace

bool GroupTemplate::has(const std::string& key) const {
  return std::ranges::count(members, key, &Member::key) > 0;
}

ModelSpace GroupTemplate::without(const std::string& key, ModelSpace like) const {
  if (members.size() > 1) average(members, &key, like);
  return like;
}

GroupTemplate build_template(const People& people, const TemplateOptions& options) {
  constexpr int kRefinements = 3;
  std::string failure = "no brain was found";
  if (!options.file.empty()) {
    const Brain standard = read_template(options.file);
    const auto matches =
        match_all(people, [&](const auto&) { return standard; }, {options.freedom}, failure);
    if (matches.empty())
      throw Error("{}: nobody fits this template: {}.", options.file.string(), failure);
    return mean_of(matches, Grid::around(bounds_of(standard), options.voxel_mm, 9), options);
  }
  for (const Brain& target : first_targets(people)) {
    auto matches =
        match_all(people, [&](const auto&) { return target; }, {options.freedom, true}, failure);
    if (2 * matches.size() <= people.size()) continue;  // The target is the odd one, then.
    const Grid grid = Grid::around(bounds_of(target), options.voxel_mm, 21);
    move_to_mean_shape(matches, grid);
    GroupTemplate mean = mean_of(matches, grid, options);
    // Each meets the mean of the others: their own share in it would hold them where they are.
    const auto others = [&](const std::string& key) {
      return mean.without(key, mean.space).brain();
    };
    for (int round = 0; round < kRefinements && people.size() > 1; ++round) {
      matches = match_all(people, others, {options.freedom, true}, failure);
      if (2 * matches.size() <= people.size()) break;
      move_to_mean_shape(matches, grid);
      mean = mean_of(matches, grid, options);
    }
    return mean;
  }
  throw Error(
      "no template can be built, as most people do not fit each other: {}. Check that the runs are "
      "unprocessed BOLD of whole brains.",
      failure);
}

}  // namespace boldloop
