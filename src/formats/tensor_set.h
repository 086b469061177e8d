#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "formats/tensor.h"

namespace quaver {

// Named tensors, whatever kind of file they lie in.
class TensorSet {
 public:
  // A tensor of a type that Quaver does not read, which is an error only when it is asked for.
  struct Unreadable {
    std::string type;
    Shape shape;
  };

  // `path` is what messages call the set.
  explicit TensorSet(std::filesystem::path path) : path_(std::move(path)) {}

  void add(const std::string& name, Tensor tensor) { tensors_[name] = std::move(tensor); }
  void add(const std::string& name, Unreadable tensor) { unreadable_[name] = std::move(tensor); }
  // From now on get() notes each name there, in copies of this set too.
  void record_use(std::set<std::string>* names) { used_ = names; }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool contains(const std::string& name) const { return tensors_.contains(name); }
  // Whether any name begins so.
  [[nodiscard]] bool holds(const std::string& prefix) const;
  // Throws BadModel if the tensor is missing or has another shape. A first dimension of 1 may be left out, as in GGML.
  [[nodiscard]] const Tensor& get(const std::string& name, const Shape& shape) const;
  // The tensors of a type that Quaver reads, by name.
  [[nodiscard]] const std::map<std::string, Tensor>& tensors() const { return tensors_; }
  [[nodiscard]] const std::map<std::string, Unreadable>& unreadable() const { return unreadable_; }

 private:
  std::filesystem::path path_;
  std::map<std::string, Tensor> tensors_;
  std::map<std::string, Unreadable> unreadable_;
  std::set<std::string>* used_ = nullptr;
};

}  // namespace quaver
