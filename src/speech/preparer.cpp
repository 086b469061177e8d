#include "speech/preparer.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "speech/prompter.h"
#include "speech/require.h"
#include "text/unicode.h"

namespace quaver {
namespace {

// Each holds its recording, of up to 6 MB.
constexpr std::size_t most_remembered = 32;
constexpr std::size_t most_queued = 32;

bool is_same_recording(const Reference& a, const Reference& b) {
  if (&a == &b) return true;
  const auto codes = [](const ReferenceEncoding& encoding) -> const auto& { return encoding.codes; };
  return a.text == b.text && a.speaker_vector == b.speaker_vector && a.samples == b.samples &&
         (!a.samples.empty() || std::ranges::equal(a.encodings, b.encodings, {}, codes, codes));
}

bool is_same_role(const Role& a, const Role& b) {
  if (a.model != b.model || a.in_context != b.in_context) return false;
  return a.reference && b.reference ? is_same_recording(*a.reference, *b.reference) : a.reference == b.reference;
}

// The encoding may come from a file or a caller.
Prepared clone(const Role& role, ReferenceEncoding encoding) {
  const ModelConfig& config = role.model->checkpoint.config;
  Cloning cloning;
  if (role.model->kind == ModelKind::Base) {
    cloning.speaker_vector = encoding.speaker_vector;
    require(std::ssize(cloning.speaker_vector) == config.talker.width, "this model takes a speaker vector of ",
            config.talker.width, " values, not ", cloning.speaker_vector.size());
    require(std::ranges::all_of(cloning.speaker_vector, [](float value) { return std::isfinite(value); }),
            "the speaker vector has a value that is not a number");
  }
  if (role.in_context) {
    cloning.codes = encoding.codes;
    check_codes(role.model->checkpoint.codec, cloning.codes);
    cloning.text = text_ids(*role.model, trim_white_space(role.reference->text));
  }
  return {std::make_shared<const Cloning>(std::move(cloning)), std::move(encoding)};
}

}  // namespace

Preparer::Preparer(Loader& loader, Engine& engine, DeviceInfo device, std::optional<double> unload_after_seconds)
    : loader_(loader),
      engine_(engine),
      device_(std::move(device)),
      unload_after_seconds_(unload_after_seconds),
      last_use_(engine.now()),
      worker_([this](const std::stop_token& stop) { work(stop); }) {}

void Preparer::count_use(int change) {
  const std::scoped_lock lock(mutex_);
  uses_ += change;
  last_use_ = engine_.now();
  if (uses_ == 0 && unload_after_seconds_) changed_.notify_one();
}

ReferenceEncoder& Preparer::encoder_of(const Model& model) {
  const std::scoped_lock lock(encoders_mutex_);
  return encoders_.try_emplace(&model, model.checkpoint, device_.threads).first->second;
}

std::optional<ReferenceEncoding> Preparer::known_encoding(const Role& role, bool raw) {
  const Reference& reference = *role.reference;
  if (role.model->kind == ModelKind::VoiceDesign) return reference.encodings.front();
  if (reference.samples.empty()) return ReferenceEncoding{.speaker_vector = reference.speaker_vector};
  if (raw || reference.encodings.empty()) return std::nullopt;
  const auto found =
      std::ranges::find(reference.encodings, encoder_of(*role.model).fingerprint(), &ReferenceEncoding::encoders);
  if (found == reference.encodings.end() || (role.in_context && found->codes.empty())) return std::nullopt;
  return *found;
}

Prepared Preparer::prepare(const Role& role, bool raw) {
  if (!role.model->loaded) loader_.load_beside_streams(*role.model, engine_);
  if (!role.reference) return {};
  if (auto known = known_encoding(role, raw)) return clone(role, std::move(*known));

  // Beside a GPU the processor is free.
  std::optional<Engine::Loan> loan;
  if (device_.device == Device::Cpu) loan.emplace(engine_);
  const auto pause = [&] {
    if (loan) loan->pause();
  };
  return clone(role, encoder_of(*role.model).encode(role.reference->samples, role.in_context, pause, raw));
}

std::shared_future<Prepared> Preparer::start(const Role& role, bool raw, const std::shared_ptr<Wake>& wake) {
  const bool loaded = role.model->loaded;
  if (loaded && !role.reference) {
    std::promise<Prepared> nothing;
    nothing.set_value({});
    return nothing.get_future();
  }

  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      recent_, [&](const std::shared_ptr<Task>& task) { return task->raw == raw && is_same_role(task->role, role); });
  if (found != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, found);
  } else {
    if (role.reference && !role.reference->samples.empty()) check_reference(*role.reference);
    auto task = std::make_shared<Task>(role, raw);
    if (auto known = loaded ? known_encoding(role, raw) : std::nullopt) {
      task->promise.set_value(clone(role, std::move(*known)));
      task->done = true;
    } else {
      if (queue_.size() >= most_queued) fail(ErrorCode::Overloaded, "too many recordings are waiting to be encoded");
      queue_.push_back(task);
      changed_.notify_one();
    }
    recent_.push_front(std::move(task));
    if (recent_.size() > most_remembered) recent_.pop_back();
  }
  Task& task = *recent_.front();
  if (!task.done) task.waiters.push_back(wake);
  return task.result;
}

void Preparer::run_next_task(std::unique_lock<std::mutex>& lock) {
  const std::shared_ptr<Task> task = std::move(queue_.front());
  queue_.pop_front();
  if (std::ranges::all_of(task->waiters, &std::weak_ptr<Wake>::expired)) {
    recent_.remove(task);
    return;
  }
  lock.unlock();
  try {
    task->promise.set_value(prepare(task->role, task->raw));
    lock.lock();
  } catch (...) {
    lock.lock();
    recent_.remove(task);  // so that it can be tried again
    task->promise.set_exception(std::current_exception());
  }
  task->done = true;
  for (const std::weak_ptr<Wake>& waiter : std::exchange(task->waiters, {})) {
    if (const std::shared_ptr<Wake> wake = waiter.lock()) (*wake)();
  }
}

// A stream that opens meanwhile finds its model not loaded, and queues behind this.
void Preparer::unload(std::unique_lock<std::mutex>& lock) {
  loader_.forget_models();
  recent_.clear();
  lock.unlock();
  try {
    Engine::Loan(engine_).unload_models();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): an engine that is shut down frees them itself
  }
  encoders_.clear();
  lock.lock();
}

void Preparer::work(const std::stop_token& stop) {
  constexpr double longest_wait_seconds = 3600;
  std::unique_lock lock(mutex_);
  const auto idle = [&] { return unload_after_seconds_ && uses_ == 0 && loader_.has_models(); };
  while (changed_.wait(lock, stop, [&] { return !queue_.empty() || idle(); }) && !stop.stop_requested()) {
    if (!queue_.empty()) {
      run_next_task(lock);
    } else if (const double left = last_use_ + *unload_after_seconds_ - engine_.now(); left <= 0) {
      unload(lock);
    } else {
      changed_.wait_for(lock, stop, std::chrono::duration<double>(std::min(left, longest_wait_seconds)),
                        [&] { return !queue_.empty(); });
    }
  }
}

}  // namespace quaver
