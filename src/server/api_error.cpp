#include "server/api_error.h"

#include "core/fail.h"

namespace quaver::server {

ApiError invalid_api_key() {
  return {Status::Unauthorized, "invalid_api_key", "expected the server's API key, as Authorization: Bearer KEY"};
}

ApiError too_many_connections() {
  return {Status::TooManyRequests, "overloaded", "the server has too many connections"};
}

ApiError input_timeout(double seconds) {
  return {Status::RequestTimeout, "input_timeout", concat("no message came for ", seconds, " s")};
}

ApiError current_error() {
  try {
    throw;
  } catch (const ApiError& error) {
    return error;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::InvalidArgument) return bad_request(error.what());
    if (error.code() == ErrorCode::Overloaded) return {Status::TooManyRequests, "overloaded", error.what()};
    if (error.code() == ErrorCode::BadModel) return {Status::NotFound, "model_not_found", error.what()};
    if (error.code() == ErrorCode::BadSpeech) return {Status::InternalError, "bad_speech", error.what()};
    if (error.code() == ErrorCode::Io) return {Status::InternalError, "internal_error", error.what()};
    return {Status::InternalError, "generation_failed", error.what()};
  } catch (const std::exception& error) {
    return {Status::InternalError, "internal_error", error.what()};
  }
}

}  // namespace quaver::server
