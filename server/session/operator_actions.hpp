#pragma once

#include "session/registry.hpp"

/// The operator's calls, whichever way they come. operator.proto describes each.
namespace boldloop::actions {

v1::ListSessionsResponse list_sessions(Registry& registry, const v1::ListSessionsRequest& request);
v1::AllowOtherHeadResponse allow_other_head(Registry& registry,
                                            const v1::AllowOtherHeadRequest& request);
v1::AllowPhaseEncodingResponse allow_phase_encoding(Registry& registry,
                                                    const v1::AllowPhaseEncodingRequest& request);
v1::CloseSessionResponse close_session(Registry& registry, const v1::CloseSessionRequest& request);
v1::ReplaySessionResponse replay_session(Registry& registry,
                                         const v1::ReplaySessionRequest& request);
v1::SessionStatus open_session(Registry& registry, const v1::OpenSessionRequest& request);
v1::RunStatus start_run(Registry& registry, const v1::StartRunRequest& request);
v1::RunStatus stop_run(Registry& registry, const v1::StopRunRequest& request);
v1::RunStatus repeat_run(Registry& registry, const v1::RepeatRunRequest& request);
v1::SourceStatus train_model(Registry& registry, const v1::TrainModelRequest& request);
v1::MapRunsResponse map_runs(Registry& registry, const v1::MapRunsRequest& request);
v1::SourceStatus use_source(Registry& registry, const v1::UseSourceRequest& request);
v1::ExportSessionResponse export_session(Registry& registry,
                                         const v1::ExportSessionRequest& request);

}  // namespace boldloop::actions
