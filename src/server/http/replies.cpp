#include "server/http/replies.h"

namespace quaver::server {
namespace {

class ReadyReply final : public Reply {
 public:
  explicit ReadyReply(Piece piece) : piece_(std::move(piece)) {}
  std::optional<Piece> next() override { return std::move(piece_); }

 private:
  Piece piece_;
};

class LaterReply final : public Reply {
 public:
  explicit LaterReply(std::future<std::unique_ptr<Reply>> coming) : coming_(std::move(coming)) {}
  std::optional<Piece> next() override {
    if (is_ready(coming_)) reply_ = coming_.get();
    return reply_ ? reply_->next() : std::nullopt;
  }

 private:
  std::future<std::unique_ptr<Reply>> coming_;
  std::unique_ptr<Reply> reply_;
};

}  // namespace

Piece json_piece(const Json& body, Status status) {
  return {Head{status, {{"Content-Type", "application/json"}}}, to_text(body)};
}

std::unique_ptr<Reply> ready_reply(Piece piece) { return std::make_unique<ReadyReply>(std::move(piece)); }

std::unique_ptr<Reply> reply_later(Service& service, const Wake& wake, std::function<std::unique_ptr<Reply>()> make) {
  return std::make_unique<LaterReply>(service.background.start(std::move(make), wake));
}

}  // namespace quaver::server
