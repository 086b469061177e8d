#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace quaver::server {

enum class Status {
  SwitchingProtocols = 101,
  Ok = 200,
  NoContent = 204,
  BadRequest = 400,
  Unauthorized = 401,
  Forbidden = 403,
  NotFound = 404,
  MethodNotAllowed = 405,
  RequestTimeout = 408,
  ContentTooLarge = 413,
  Unprocessable = 422,
  UpgradeRequired = 426,
  TooManyRequests = 429,
  HeadersTooLarge = 431,
  InternalError = 500,
  Unavailable = 503,
};

// A failure in a client's terms. The message may quote the client's text, so only the code is fit for a log.
struct ApiError : std::runtime_error {
  ApiError(Status http_status, const char* short_code, const std::string& message, std::string field = {})
      : std::runtime_error(message), status(http_status), code(short_code), param(std::move(field)) {}

  Status status;
  const char* code;
  std::string param;  // the field at fault, if one is known
};

inline ApiError bad_request(const std::string& message, std::string param = {}) {
  return {Status::BadRequest, "invalid_request", message, std::move(param)};
}

inline ApiError shutting_down() { return {Status::Unavailable, "shutting_down", "the server is shutting down"}; }

ApiError invalid_api_key();
ApiError too_many_connections();
ApiError input_timeout(double seconds);

// The exception that is being handled.
ApiError current_error();

}  // namespace quaver::server
