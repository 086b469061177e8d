#include "formats/tensor_set.h"

#include "core/fail.h"

namespace quaver {

const Tensor& TensorSet::get(const std::string& name, const Shape& shape) const {
  if (const auto other = unreadable_.find(name); other != unreadable_.end()) {
    fail(ErrorCode::BadModel, path_, ": tensor ", name, " has the type ", other->second,
         ", which Quaver does not read");
  }
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) fail(ErrorCode::BadModel, path_, " has no tensor ", name);
  if (found->second.shape != shape) {
    fail(ErrorCode::BadModel, path_, " does not match its config: expected tensor ", name, " to be [", join(shape),
         "], found [", join(found->second.shape), "]");
  }
  return found->second;
}

}  // namespace quaver
