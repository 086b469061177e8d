#pragma once

#include <filesystem>
#include <vector>

#include "formats/gguf.h"
#include "formats/json_text.h"
#include "layout/keys.h"

namespace quaver {

// A speech model or a codec, in whichever files hold it. All failures are BadModel.
struct StoredPart {
  // `path` is a folder, or the file that has the talker's weights.
  static StoredPart model(const std::filesystem::path& path);
  // `path` is a folder or a file, or empty for the codec that lies with the model.
  static StoredPart codec(const std::filesystem::path& path, const StoredPart& model);

  [[nodiscard]] std::filesystem::path folder() const;
  // As the official checkpoint has it.
  [[nodiscard]] JsonText config(ConfigKind kind) const;
  // Under their official names.
  [[nodiscard]] TensorSet weights() const;
  // Null if the vocabulary is in the folder's own files.
  [[nodiscard]] const GgufFile* vocabulary() const;

  std::filesystem::path path;   // of the weights, or of their first file; a download may not have brought it yet
  std::vector<GgufFile> files;  // none if the configuration is in the folder's own files
};

}  // namespace quaver
