// The files of the browser console, which are built into the daemon.
#pragma once

#include <string_view>

namespace inkwell::server::console {

struct File {
  std::string_view path;
  std::string_view type;
  std::string_view content;
};

// With these, the page runs only its own files, and no script can turn a string into markup.
inline constexpr std::string_view kHeaders =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'\r\n"
    "Referrer-Policy: same-origin\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n";

// Null if there is none at this path of a URL.
const File* Find(std::string_view path);

}  // namespace inkwell::server::console
