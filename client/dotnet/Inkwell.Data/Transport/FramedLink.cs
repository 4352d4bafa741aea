using System.Buffers;
using System.Buffers.Binary;
using System.Net.Sockets;
using System.Text;
using Inkwell.V1;

namespace Inkwell.Data.Transport;

/// <summary>
/// The protocol of docs/internals/framed-socket.md. It never uses the socket's asynchronous methods, after
/// which every reply would also wake the runtime's socket thread.
/// </summary>
internal sealed class FramedLink : ILink
{
    private const int HeaderBytes = 5;
    private const int UsualBufferBytes = 512 << 10;

    private readonly Socket _socket;
    private readonly Endpoint _endpoint;
    private readonly Poller _poller;
    private byte[] _buffer = new byte[UsualBufferBytes];
    private int _start;
    private int _end;
    private bool _welcomed;
    private volatile bool _writable;

    private FramedLink(Socket socket, Endpoint endpoint)
    {
        _socket = socket;
        _endpoint = endpoint;
        _poller = new(endpoint.BusyPoll, Poller.Usual);
    }

    public bool Writable => _writable;

    public Ending? Ending { get; private set; }

    /// <summary>Null unless the process behind the ordinary socket also has a framed one.</summary>
    /// <exception cref="SocketException">Nothing listens on the ordinary socket.</exception>
    public static FramedLink? TryConnect(Endpoint endpoint)
    {
        if (endpoint.SocketPath is not { } path || !endpoint.UseFramedSocket || !OperatingSystem.IsLinux())
        {
            return null;
        }
        using var ordinary = Connect(path);
        try
        {
            var framed = Connect($"{path}-framed");
            if (PeerOf(framed).AsSpan().SequenceEqual(PeerOf(ordinary)))
            {
                return new(framed, endpoint);
            }
            framed.Dispose();
        }
        catch (Exception failure) when (failure is SocketException or ArgumentOutOfRangeException)
        {
            // A proxy, or a container that has only the one socket file.
        }
        return null;
    }

    public ValueTask<bool> WriteAsync(ReadOnlyMemory<byte> message) => WriteAsync('M', message.Span);

    public PipelineResponse? Read(int waitMilliseconds)
    {
        try
        {
            while (true)
            {
                while (TryTakeFrame(out var kind, out var body))
                {
                    switch (kind)
                    {
                        case 'M':
                            return PipelineResponse.Parser.ParseFrom(body);
                        case 'W':
                            SayHello();
                            return null;
                        case 'E':
                            Ending = body.IsEmpty ? Closed() : Ending.Of(Error.Parser.ParseFrom(body));
                            return null;
                    }
                }
                if (!(waitMilliseconds == 0
                    ? TryReceive()
                    : _poller.Until(static link => link.TryReceive(), this)
                        || (_socket.Poll(waitMilliseconds * 1000, SelectMode.SelectRead) && TryReceive())))
                {
                    return null;
                }
            }
        }
        catch (Exception failure) when (failure is IOException or SocketException or ObjectDisposedException)
        {
            Ending = Closed();
            return null;
        }
    }

    public void Dispose() => _socket.Dispose();

    private static Socket Connect(string path)
    {
        var address = new UnixDomainSocketEndPoint(path);
        var socket = new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified) { Blocking = false };
        try
        {
            socket.Connect(address);
            return socket;
        }
        catch
        {
            socket.Dispose();
            throw;
        }
    }

    /// <summary>The process, user and group at the other end.</summary>
    private static byte[] PeerOf(Socket socket)
    {
        const int SolSocket = 1;
        const int SoPeercred = 17;
        var credentials = new byte[12];
        socket.GetRawSocketOption(SolSocket, SoPeercred, credentials);
        return credentials;
    }

    private Ending Closed() => _welcomed
        ? Ending.Disconnected($"the connection to {_endpoint.Address} broke")
        : Ending.NoDaemon($"{_endpoint.Address} closed the connection at once");

    private void SayHello()
    {
        var program = AppDomain.CurrentDomain.FriendlyName.ReplaceLineEndings(" ");
        var hello = $"/inkwell.v1.PipelineService/Pipeline\n{program}\n{_endpoint.Authorization}\n0";
        _welcomed = true;
        _writable = WriteAsync('H', Encoding.UTF8.GetBytes(hello)).AsTask().GetAwaiter().GetResult();
    }

    private ValueTask<bool> WriteAsync(char kind, ReadOnlySpan<byte> body)
    {
        var frame = ArrayPool<byte>.Shared.Rent(HeaderBytes + body.Length);
        frame[0] = (byte)kind;
        BinaryPrimitives.WriteInt32LittleEndian(frame.AsSpan(1), body.Length);
        body.CopyTo(frame.AsSpan(HeaderBytes));
        var rest = new ArraySegment<byte>(frame, 0, HeaderBytes + body.Length);
        return Send(ref rest, wait: false) is { } whole ? new(whole) : new(FinishOnAnotherThread(rest));
    }

    // The daemon stops reading from a client that does not read, so the caller must not wait here.
    private Task<bool> FinishOnAnotherThread(ArraySegment<byte> rest) => Task.Factory.StartNew(
        () => Send(ref rest, wait: true) == true,
        CancellationToken.None,
        TaskCreationOptions.LongRunning,
        TaskScheduler.Default);

    /// <summary>Whether all was sent. Null if there is no room for the rest yet.</summary>
    private bool? Send(ref ArraySegment<byte> rest, bool wait)
    {
        try
        {
            var error = SocketError.Success;
            while (rest.Count > 0 && error is SocketError.Success or SocketError.WouldBlock)
            {
                if (error == SocketError.WouldBlock)
                {
                    if (!wait)
                    {
                        return null;
                    }
                    _socket.Poll(TimeSpan.FromMilliseconds(100), SelectMode.SelectWrite);
                }
                rest = rest[_socket.Send(rest.AsSpan(), SocketFlags.None, out error)..];
            }
        }
        catch (Exception failure) when (failure is SocketException or ObjectDisposedException)
        {
            // The reader finds out why.
        }
        ArrayPool<byte>.Shared.Return(rest.Array!);
        if (rest.Count > 0)
        {
            _writable = false;
        }
        return rest.Count == 0;
    }

    private bool TryReceive()
    {
        var count = _socket.Receive(_buffer.AsSpan(_end), SocketFlags.None, out var error);
        _end += count;
        return count > 0 || (error == SocketError.WouldBlock ? false : throw new EndOfStreamException());
    }

    /// <summary>Without a whole frame, it leaves room in the buffer for the rest of one.</summary>
    private bool TryTakeFrame(out char kind, out ReadOnlySpan<byte> body)
    {
        var held = _buffer.AsSpan(_start.._end);
        var size = HeaderBytes + (held.Length < HeaderBytes ? 0 : BinaryPrimitives.ReadInt32LittleEndian(held[1..]));
        if (held.Length >= size)
        {
            kind = (char)held[0];
            body = held[HeaderBytes..size];
            _start += size;
            return true;
        }
        if (_start > 0 || size > _buffer.Length)
        {
            var capacity = Math.Max(UsualBufferBytes, size);
            _buffer = capacity == _buffer.Length ? _buffer : new byte[capacity];
            held.CopyTo(_buffer);
            (_start, _end) = (0, held.Length);
        }
        kind = default;
        body = default;
        return false;
    }
}
