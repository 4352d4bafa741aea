#include "base/framed_socket.h"

#include <sys/socket.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <cstring>
#include <utility>

namespace inkwell {

void FramedSocket::OnEvent(bool input_closed) {
  readable_ = true;
  input_closed_ |= input_closed;
  if (unsent_.empty()) return;
  while (!unsent_.empty() && SendRest(unsent_.front())) unsent_.pop_front();
  if (unsent_.empty()) poller_.WatchOutputToo(descriptor_.get(), tag_, false);
}

FrameHeader FramedSocket::HeaderAt(std::string_view bytes) {
  return {static_cast<FrameKind>(bytes[0]),
          boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(bytes.data() + 1))};
}

// A short read has taken all that there is, unless the end of the input came with it.
size_t FramedSocket::Receive(char* data, size_t room) {
  if (!readable_ || input_ended_) return 0;
  const ssize_t got = recv(descriptor_.get(), data, room, 0);
  input_ended_ = got == 0 || (got < 0 && errno != EAGAIN);
  readable_ = input_closed_ || std::cmp_equal(got, room);
  return std::max<ssize_t>(got, 0);
}

void FramedSocket::FillBuffer() {
  const size_t kept = unread_.size();
  if (kept > 0) std::memmove(buffer_.get(), unread_.data(), kept);
  unread_ = {buffer_.get(), kept + Receive(buffer_.get() + kept, kBufferSize - kept)};
}

std::optional<FrameHeader> FramedSocket::NextHeader() {
  while (!header_) {
    if (unread_.size() >= kHeaderSize) {
      header_ = HeaderAt(unread_);
      unread_.remove_prefix(kHeaderSize);
    } else if (readable_ && !input_ended_) {
      FillBuffer();
    } else {
      break;
    }
  }
  return header_;
}

std::optional<std::string> FramedSocket::TakeBody() {
  if (!header_) return std::nullopt;
  const size_t size = header_->size;
  size_t filled = body_.size();
  body_.resize_and_overwrite(size, [&](char* data, size_t) {
    const size_t buffered = unread_.copy(data + filled, size - filled);
    unread_.remove_prefix(buffered);
    filled += buffered;
    while (filled < size && readable_ && !input_ended_) {
      filled += Receive(data + filled, size - filled);
    }
    return filled;
  });
  if (filled < size) return std::nullopt;
  header_.reset();
  return std::exchange(body_, {});
}

void FramedSocket::JoinReadMessages(std::string& message) {
  while (unread_.size() >= kHeaderSize) {
    const FrameHeader next = HeaderAt(unread_);
    if (next.kind != FrameKind::kMessage || next.size > unread_.size() - kHeaderSize) return;
    message.append(unread_.substr(kHeaderSize, next.size));
    unread_.remove_prefix(kHeaderSize + next.size);
  }
}

void FramedSocket::Send(FrameKind kind, std::string body) {
  Unsent frame{{static_cast<char>(kind)}, std::move(body)};
  boost::endian::store_little_u32(reinterpret_cast<unsigned char*>(frame.header.data() + 1),
                                  static_cast<uint32_t>(frame.body.size()));
  if (unsent_.empty()) {
    if (SendRest(frame)) return;
    poller_.WatchOutputToo(descriptor_.get(), tag_, true);
  }
  unsent_.push_back(std::move(frame));
}

// Says whether the frame is done with.
bool FramedSocket::SendRest(Unsent& frame) {
  while (!send_failed_ && frame.sent < kHeaderSize + frame.body.size()) {
    const size_t of_header = std::min(frame.sent, kHeaderSize);
    const size_t of_body = frame.sent - of_header;
    std::array<iovec, 2> parts{{{frame.header.data() + of_header, kHeaderSize - of_header},
                                {frame.body.data() + of_body, frame.body.size() - of_body}}};
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    const ssize_t sent = sendmsg(descriptor_.get(), &message, MSG_NOSIGNAL);
    if (sent < 0 && errno == EAGAIN) return false;
    send_failed_ = sent < 0;
    frame.sent += std::max<ssize_t>(sent, 0);
  }
  return true;
}

void FramedSocket::HangUp() { shutdown(descriptor_.get(), SHUT_RDWR); }

}  // namespace inkwell
