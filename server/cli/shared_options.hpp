#pragma once

#include "boldloop/client/endpoint.hpp"
#include "cli/command.hpp"
#include "imaging/linear_search.hpp"
#include "offline/mask_placement.hpp"
#include "store/labels.hpp"
#include "store/recorded_run.hpp"
#include "store/study/study_file.hpp"

namespace boldloop::cli {

/// For a command that takes several runs, which one folder may hold.
struct RunListOptions : RunOptions {
  std::vector<int> each_series;
};

void add_server_option(Command command, client::Endpoint& endpoint);
void add_run_options(Command command, RunOptions& options);
void add_run_options(Command command, RunListOptions& options);
void add_series_option(Command command, RunListOptions& options);
void add_export_options(Command command, ExportOptions& options);
void add_watch_flags(Command command, ExportOptions& options);
void add_json_flag(Command command, bool& json);
void add_force_flag(Command command, bool& force);

void add_events_options(Command command, LabelOptions& options);
void add_mask_options(Command command, MaskOptions& options);
void add_t1_option(Command command, MaskOptions& options);
void add_phase_encoding_flag(Command command, bool& allow);
void add_freedom_option(Command command, std::string& freedom);
Freedom freedom_of(const std::string& option);

/// Also logs its warnings.
StudyFile open_study_file(const Path& path);

/// Opens them all, so that a mistake in the last is found before any work.
std::vector<RecordedRun> open_runs(const std::vector<Path>& paths, const RunListOptions& options);

/// Throws, before any work, if `path` cannot be written or would be replaced without `force`.
void check_output(const Path& path, bool force);
/// `forcing` says what --force would do.
void check_empty_folder(const Path& folder, bool force, const char* forcing);
/// Even with `force`, only a model is replaced: a slip of the hand must not cost a scan.
void check_model_output(const Path& path, bool force);
void check_page_output(const Path& path, bool force);
void check_nifti_output(const Path& path, bool force);

}  // namespace boldloop::cli
