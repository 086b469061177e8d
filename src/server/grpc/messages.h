#pragma once

// Between the messages of tts.proto and the server's own terms.

#include <grpcpp/server_context.h>
#include <grpcpp/support/status.h>
#include <tts.pb.h>

#include "server/json.h"
#include "server/service.h"

namespace quaver::server {

// What a message sets, by the names of the request model. Its flush and its request_id are not among them.
Json grpc_fields(const Service& service, const tts::v1::SynthesizeRequest& request);

void fill_info(const Service& service, tts::v1::InfoResponse& info);

// Throws unless the call bears the key, or the server has none.
void check_key(const Settings& settings, const grpc::CallbackServerContext& context);

// Also puts the error's own code in the call's trailers.
grpc::Status status_for(const ApiError& error, grpc::CallbackServerContext& context);

}  // namespace quaver::server
