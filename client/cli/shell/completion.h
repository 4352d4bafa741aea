#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace inkwell::cli {

// What `word` could become among SQL's keywords and `names`, in order and without repeats. A
// keyword follows the letter case of the word, and a name is in quotes if it needs them.
std::vector<std::string> Completions(std::string_view word, std::span<const std::string> names);

}  // namespace inkwell::cli
