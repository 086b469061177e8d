#include "formats/tensor_set.h"

#include "core/fail.h"
#include "formats/json_text.h"

namespace quaver {

bool TensorSet::holds(const std::string& prefix) const {
  const auto next = tensors_.lower_bound(prefix);
  return next != tensors_.end() && next->first.starts_with(prefix);
}

const Tensor& TensorSet::get(const std::string& name, const Shape& shape) const {
  if (const auto other = unreadable_.find(name); other != unreadable_.end()) {
    fail(ErrorCode::BadModel, path_, ": tensor ", name, " has the type ", escaped(other->second.type),
         ", which Quaver does not read");
  }
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) fail(ErrorCode::BadModel, path_, " has no tensor ", name);
  const bool shortened =
      shape.size() > 1 && shape.front() == 1 && found->second.shape == Shape(shape.begin() + 1, shape.end());
  if (found->second.shape != shape && !shortened) {
    fail(ErrorCode::BadModel, path_, " does not match its config: expected tensor ", name, " to be [", join(shape),
         "], found [", join(found->second.shape), "]");
  }
  if (used_ != nullptr) used_->insert(name);
  return found->second;
}

}  // namespace quaver
