#include "server/service.h"

#include <fmt/core.h>

#include <random>

namespace quaver::server {

std::string new_request_id() {
  thread_local std::mt19937_64 random = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  return fmt::format("req_{:016x}", random());
}

void record_answer(Service& service, std::string_view id, std::string_view route, Status status,
                   std::string_view error_code) {
  service.metrics.count_request(std::string(route), status);
  service.log.write(error_code.empty() ? LogLevel::Debug : LogLevel::Info, "request",
                    {{"request_id", id}, {"route", route}, {"status", static_cast<int>(status)}, {"code", error_code}});
}

void log_if_internal(const Service& service, std::string_view id, const ApiError& error) {
  if (error.status != Status::InternalError) return;
  service.log.write(LogLevel::Error, "internal_error", {{"request_id", id}, {"message", error.what()}});
}

}  // namespace quaver::server
