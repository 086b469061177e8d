#pragma once

#include "server/connection.h"

namespace quaver::server {

// Call it on the worker's thread.
void serve_wyoming(Worker& worker, Service& service, Socket socket);

}  // namespace quaver::server
