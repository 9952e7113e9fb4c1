#pragma once

namespace boldloop {

/// For the whole process, clients included: gRPC and protobuf log nothing from now on. Our own
/// messages say what failed.
void silence_grpc_log();

}  // namespace boldloop
