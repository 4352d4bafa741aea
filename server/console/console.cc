#include "server/console/console.h"

#include <algorithm>

namespace inkwell::server::console {
namespace {

constexpr File kFiles[] = {
#include "server/console/files.inc"
};

}  // namespace

const File* Find(std::string_view path) {
  const File* const found =
      std::ranges::find(kFiles, path == "/" ? "/index.html" : path, &File::path);
  return found == std::end(kFiles) ? nullptr : found;
}

}  // namespace inkwell::server::console
