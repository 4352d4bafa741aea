using System.Buffers;
using Google.Protobuf;
using Inkwell.V1;

namespace Inkwell.Data.Transport;

/// <summary>A Pipeline call until its reply. Every failure is a reply too, so the task never faults.</summary>
internal sealed class PendingCall(Call request, Effect effect, TimeSpan timeout)
    : TaskCompletionSource<Reply>(TaskCreationOptions.RunContinuationsAsynchronously)
{
    private readonly byte[] _request = request.ToByteArray();
    private Attempts _attempts = new(effect);

    public ulong Id { get; set; }

    /// <summary>On the clock of <see cref="Environment.TickCount64"/>.</summary>
    public long Deadline { get; set; } =
        Environment.TickCount64 + (timeout > TimeSpan.Zero ? (long)timeout.TotalMilliseconds : uint.MaxValue);

    public bool Cancelled { get; set; }

    public int Size => _request.Length;

    public ref Attempts Attempts => ref _attempts;

    /// <summary>Adds an element to a serialised PipelineRequest.</summary>
    public static void Append(ArrayBufferWriter<byte> message, Call header, ReadOnlySpan<byte> rest)
    {
        const byte CallsTag = PipelineRequest.CallsFieldNumber << 3 | (int)WireFormat.WireType.LengthDelimited;
        var headerSize = header.CalculateSize();
        var bytes = message.GetSpan(1 + 5 + headerSize);
        bytes[0] = CallsTag;
        var used = 1;
        for (var size = headerSize + rest.Length; size > 0; size >>= 7)
        {
            bytes[used++] = (byte)(size > 0x7F ? size | 0x80 : size);
        }
        header.WriteTo(bytes.Slice(used, headerSize));
        message.Advance(used + headerSize);
        message.Write(rest);
    }

    // A timeout of 0 would ask for the daemon's default.
    public void AppendTo(ArrayBufferWriter<byte> message, long now) =>
        Append(message, new Call { Id = Id, TimeoutMs = (uint)Math.Clamp(Deadline - now, 1, uint.MaxValue) }, _request);

    public void Fail(Error cause) => TrySetResult(new Reply { Error = _attempts.Verdict(cause) });
}
