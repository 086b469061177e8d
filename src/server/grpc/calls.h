#pragma once

// The calls that speak. Each gives a reactor that lives until gRPC is done with it.

#include <grpcpp/support/server_callback.h>
#include <tts.pb.h>

#include "server/connection.h"

namespace quaver::server {

struct CallSite {
  Worker& worker;
  Service& service;
  grpc::CallbackServerContext& context;
  std::string_view route;
};

grpc::ServerUnaryReactor* speak_whole(const CallSite& site, const tts::v1::SynthesizeRequest& request,
                                      tts::v1::SynthesizeResponse& response);
grpc::ServerWriteReactor<tts::v1::AudioChunk>* speak_streamed(const CallSite& site,
                                                              const tts::v1::SynthesizeRequest& request);
grpc::ServerBidiReactor<tts::v1::SynthesizeRequest, tts::v1::AudioChunk>* speak_live(const CallSite& site);

}  // namespace quaver::server
