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

/// Of those who show a brain's worth of anything.
template <typename Target>
std::vector<Match> match_all(const People& people, const Target& target_for,
                             const NormalisationOptions& options) {
  std::vector<Match> matches(people.size());
  parallel_for(people.size(), [&](std::size_t i) {
    matches[i] = {&people[i], people[i].second.normalise_to(target_for(people[i].first), options)};
  });
  const std::string failure = matches.front().found.failure;
  std::erase_if(matches, [](const Match& match) { return match.found.overlap < 0.1; });
  if (matches.empty()) throw Error("no template can be built from these people: {}.", failure);
  return matches;
}

void drop_failures(std::vector<Match>& matches, std::string_view target) {
  const std::string failure = matches.front().found.failure;
  std::erase_if(matches, [](const Match& match) { return !match.found.failure.empty(); });
  if (matches.empty()) {
    throw Error(
        "nobody fits {}. Of the first, {}. Check that the runs are unprocessed BOLD of whole "
        "brains.",
        target, failure);
  }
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

/// The brain of median size, centred on the origin.
Brain first_target(const People& people) {
  std::vector<Brain> brains;
  for (const auto& [key, person] : people)
    brains.push_back(person.brain().moved(person.mirrored ? mirror() : Affine::Identity()));
  std::ranges::sort(brains, {}, &Brain::litres);
  const Brain& middle = brains[brains.size() / 2];
  if (middle.litres() == 0) throw Error("no template can be built, as most scans show no brain.");
  return middle.moved(Affine(Eigen::Translation3d(-bounds_of(middle).center())));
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
  const bool given = !options.file.empty();
  const Brain target = given ? read_template(options.file) : first_target(people);
  auto matches = match_all(people, [&](const auto&) { return target; }, {options.freedom, !given});
  const Grid grid = Grid::around(bounds_of(target), options.voxel_mm, given ? 9 : 21);
  if (given) {
    drop_failures(matches, options.file.string());
    return mean_of(matches, grid, options);
  }
  // Until the mean is sharp even good scans match it poorly, so only the last round judges them.
  for (int round = 0; round < kRefinements && people.size() > 1; ++round) {
    move_to_mean_shape(matches, grid);
    const GroupTemplate mean = mean_of(matches, grid, options);
    // Each meets the mean of the others: their own share in it would hold them where they are.
    matches = match_all(
        people, [&](const std::string& key) { return mean.without(key, mean.space).brain(); },
        {options.freedom, true});
  }
  drop_failures(matches, "the others");
  move_to_mean_shape(matches, grid);
  return mean_of(matches, grid, options);
}

}  // namespace boldloop
