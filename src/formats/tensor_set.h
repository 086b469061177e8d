#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "formats/tensor.h"

namespace quaver {

// Named tensors, whatever kind of file they lie in.
class TensorSet {
 public:
  // `path` is what messages call the set.
  explicit TensorSet(std::filesystem::path path) : path_(std::move(path)) {}

  void add(const std::string& name, Tensor tensor) { tensors_[name] = std::move(tensor); }
  // A tensor of a type that Quaver does not read, which is an error only when it is asked for.
  void add_unreadable(const std::string& name, std::string type) { unreadable_[name] = std::move(type); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool contains(const std::string& name) const { return tensors_.contains(name); }
  // Throws BadModel if the tensor is missing or has another shape.
  [[nodiscard]] const Tensor& get(const std::string& name, const Shape& shape) const;
  // The tensors of a type that Quaver reads, by name.
  [[nodiscard]] const std::map<std::string, Tensor>& tensors() const { return tensors_; }

 private:
  std::filesystem::path path_;
  std::map<std::string, Tensor> tensors_;
  std::map<std::string, std::string> unreadable_;
};

}  // namespace quaver
