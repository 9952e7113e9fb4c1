#pragma once

#include "boldloop/v1/operator.pb.h"

namespace boldloop::cli {

void print_session_summary(const v1::SessionStatus& session);
void print_run_summary(const v1::RunStatus& run, const char* indent = "");
void print_source_summary(const v1::SourceStatus& source, const char* indent = "");

}  // namespace boldloop::cli
