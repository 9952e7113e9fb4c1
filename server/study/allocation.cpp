#include "study/allocation.hpp"

#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <google/protobuf/util/message_differencer.h>
#include <sys/file.h>

#include "base/error.hpp"
#include "base/private_file.hpp"
#include "base/text.hpp"
#include "store/bids.hpp"
#include "store/file_header.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

std::string without_zeros(const std::string& label) {
  std::string name = folded(label);
  while (name.size() > 1 && name.starts_with('0')) name.erase(0, 1);
  return name;
}

Seal make_seal(const StudyFolder& folder, bool blind, const Path& key_file) {
  if (blind && key_file.empty())
    throw Error("a blind study needs a key. Name a new file for it with --key.");
  if (blind && fs::exists(key_file))
    throw Error("{}: it already exists, and may be another study's key. Name a new file.",
                key_file.string());
  if (blind &&
      *fs::weakly_canonical(fs::absolute(key_file)).lexically_relative(folder.data_dir()).begin() !=
          "..") {
    throw Error("{}: the key must not lie in the data folder. Name a file outside it.",
                key_file.string());
  }
  const std::string key = Seal::make_key();
  Seal seal = Seal::from_key(key);
  write_private_file(blind ? key_file : folder / "key", key + '\n');
  write_private_file(folder / "secret", seal.secret());
  return seal;
}

}  // namespace

std::string participant_label(const std::string& typed) {
  const std::string label = without_sub(typed);
  if (is_bids_label(label)) return label;
  throw Error(
      "{:?} cannot name a participant. Use a code of up to 40 letters and digits, such as 01 or "
      "sub-P07.",
      typed.substr(0, 64));
}

std::optional<std::string> find_participant(const std::vector<std::string>& known,
                                            const std::string& label) {
  const auto found = std::ranges::find(known, without_zeros(label), without_zeros);
  return found == known.end() ? std::nullopt : std::optional(*found);
}

Allocation::Allocation(const StudyFolder& folder, const std::optional<Seal>& seal) {
  if (!seal || !folder.has_allocation()) return;
  const auto content = folder.open_allocation(*seal);
  if (!content || !message_.ParseFromString(*content))
    throw Error("{}: it cannot be opened. Restore it from a backup.",
                (folder / "allocation").string());
}

const v1::Arm& Allocation::arm_of(const std::string& participant) const {
  const auto found = std::ranges::find(message_.participants(), participant);
  if (found == message_.participants().end()) return v1::Arm::default_instance();
  return message_.arms(static_cast<int>(message_.places(found - message_.participants().begin())));
}

int Allocation::rank_of(const std::string& participant) const {
  const auto& people = message_.participants();
  const auto found = std::ranges::find(people, participant);
  if (found == people.end()) return 0;
  const auto own = message_.places().begin() + (found - people.begin());
  return static_cast<int>(std::count(message_.places().begin(), own, *own));
}

void Allocation::check(const v1::Study& study) const {
  if (message_.arms().empty()) return;
  const auto is_same = [](const v1::Arm& a, const v1::Arm& b) {
    return google::protobuf::util::MessageDifferencer::Equals(a, b);
  };
  if (std::ranges::is_permutation(message_.arms(), study.arms(), is_same) &&
      message_.block_size() == study.block_size() && message_.blind() == study.blind())
    return;
  throw Error(
      "the study's [arms] or [allocation] are not those that were allocated. Restore them from "
      "study/versions in the data folder, or start a new study with another --data-dir.");
}

void Allocation::add(const v1::Study& study, const std::vector<std::string>& labels) {
  check(study);
  if (message_.arms().empty()) *message_.mutable_arms() = study.arms();
  message_.set_block_size(study.block_size());
  message_.set_blind(study.blind());
  for (const std::string& label : labels) {
    if (const auto known = find_participant(participants(), label)) {
      throw Error("the participant {} is allocated already, or listed twice. Nobody was added.",
                  *known);
    }
    message_.add_participants(label);
  }
  std::random_device random;
  while (message_.places_size() < message_.participants_size()) {
    std::vector<std::uint32_t> block;
    while (block.size() < study.block_size()) {
      for (int arm = 0; arm < message_.arms_size(); ++arm)
        block.insert(block.end(), message_.arms(arm).ratio(), arm);
    }
    std::ranges::shuffle(block, random);
    message_.mutable_places()->Add(block.begin(), block.end());
  }
}

void Allocation::save(const StudyFolder& folder, const Seal& seal) const {
  write_private_file(folder / "allocation",
                     kAllocationHeader.wrap(seal.close(message_.SerializeAsString())));
}

void allocate(const StudyFolder& folder, const StudyFile& study,
              const std::vector<std::string>& typed, const Path& key_file) {
  if (study.settings.arms().empty())
    throw Error("the study has no [arms], so it needs no allocation.");
  std::vector<std::string> labels;
  std::ranges::transform(typed, std::back_inserter(labels), participant_label);
  Allocation(folder, folder.own_seal()).check(study.settings);
  folder.adopt(study);
  const File lock = open_file(folder / "name", "r+");  // Two at once would lose one's people.
  if (::flock(fileno(lock.get()), LOCK_EX) != 0) throw_file_error(folder / "name", "lock it");

  std::optional<Seal> seal = folder.own_seal();
  if (seal && !key_file.empty()) throw Error("the study has its key already. Leave out --key.");
  Allocation allocation(folder, seal);
  allocation.add(study.settings, labels);
  if (!seal) seal = make_seal(folder, study.settings.blind(), key_file);
  allocation.save(folder, *seal);
  folder.log(fmt::format("Allocated in blocks of {}: {}.", study.settings.block_size(),
                         fmt::join(labels, ", ")));
}

Seal check_key(const StudyFolder& folder, const Path& key_file) {
  if (!folder.has_allocation())
    throw Error("{}: it has no allocation, so nothing is blinded.", folder.data_dir().string());
  Seal seal = Seal::from_key(read_file(key_file, kMegabyte));
  if (folder.open_allocation(seal)) return seal;
  folder.log("Unblinding was tried with a wrong key.");
  throw Error("{}: not this study's key. The attempt is logged.", key_file.string());
}

void unblind(const StudyFolder& folder, const Path& key_file, const std::string& reason) {
  check_key(folder, key_file);
  folder.log(fmt::format("Unblinded: {:?}", reason));
  write_private_file(folder / "key", read_file(key_file, kMegabyte));
}

}  // namespace boldloop
