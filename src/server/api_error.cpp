#include "server/api_error.h"

#include "quaver/error.h"

namespace quaver::server {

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
