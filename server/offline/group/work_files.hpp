#pragma once

#include <google/protobuf/message_lite.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "boldloop/v1/work.pb.h"
#include "offline/group/group_template.hpp"
#include "offline/sampled_run.hpp"

/// The files of a group build's work folder. Each is written whole or not at all, with a checksum:
///
///     TEMPLATE/template
///     TEMPLATE/PERSON/job, adaptation, run-N, and last of all, result
namespace boldloop {

void write_work_file(const Path& path, const google::protobuf::MessageLite& message);
/// Returns false if the file is missing or damaged.
bool try_work_file(const Path& path, google::protobuf::MessageLite& message);

template <typename Message>
Message read_work_file(const Path& path) {
  Message message;
  if (!try_work_file(path, message)) {
    throw Error("{}: it is missing or damaged. Delete its folder, and run this again.",
                path.string());
  }
  return message;
}

v1::StoredTemplate to_message(const GroupTemplate& group);
GroupTemplate from_message(const v1::StoredTemplate& message);

Path values_file(const Path& person, int run);
void write_values(const Path& path, const Matrix& values);
Matrix read_values(const Path& path, const Indices& columns);

/// All but the values.
void put_rows(const SampledRun& run, v1::PersonResult::Run& message);
SampledRun rows_of(const v1::PersonResult::Run& message, double repetition_time_s);

}  // namespace boldloop
