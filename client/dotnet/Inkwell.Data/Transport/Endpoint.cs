using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography.X509Certificates;
using Grpc.Core;
using Grpc.Net.Client;

namespace Inkwell.Data.Transport;

/// <summary>Where the daemon is, and how to be let in.</summary>
internal sealed class Endpoint : IDisposable
{
    private readonly Lazy<GrpcChannel> _channel;

    public Endpoint(InkwellConnectionStringBuilder settings)
    {
        Address = settings.Address;
        Authorization = settings.Token.Length == 0 ? "" : $"Bearer {settings.Token}";
        WaitForDaemon = settings.WaitForDaemon;
        UseFramedSocket = settings.FramedSocket;
        BusyPoll = settings.BusyPoll && Environment.ProcessorCount > 1;
        if (settings.Token.Any(letter => letter is <= ' ' or > '~'))
        {
            throw new ArgumentException("A token has only visible ASCII characters, and no blanks.");
        }
        var handler = new SocketsHttpHandler { UseProxy = false, InitialHttp2StreamWindowSize = 4 << 20 };
        Uri? uri;
        if (Address.StartsWith("unix:", StringComparison.Ordinal))
        {
            SocketPath = Address[(Address.StartsWith("unix://", StringComparison.Ordinal) ? 7 : 5)..];
            var socket = new UnixDomainSocketEndPoint(SocketPath);
            handler.ConnectCallback = (_, cancellation) => ConnectAsync(socket, cancellation);
            uri = new Uri("http://localhost");
        }
        else
        {
            var tls = settings.Tls || settings.CaFile.Length > 0 || settings.CertificateFile.Length > 0;
            if (!Address.Contains(':', StringComparison.Ordinal)
                || !Uri.TryCreate($"{(tls ? "https" : "http")}://{Address}", UriKind.Absolute, out uri)
                || uri.PathAndQuery != "/")
            {
                throw new ArgumentException($"The Address '{Address}' is neither unix:PATH nor HOST:PORT.");
            }
            if (!tls && Authorization.Length > 0 && !IsLoopback(uri))
            {
                throw new ArgumentException("Without Tls=true, a token goes only to a Unix socket or to loopback.");
            }
            handler.SslOptions = TlsOptions(settings);
            handler.KeepAlivePingDelay = TimeSpan.FromSeconds(30);
            handler.KeepAlivePingPolicy = HttpKeepAlivePingPolicy.WithActiveRequests;
            handler.EnableMultipleHttp2Connections = true;
        }
        // The wrapper turns off the channel's own connection management, which would hide why a
        // connection failed and wait for up to two minutes before it tries again.
        _channel = new(() => GrpcChannel.ForAddress(uri, new()
        {
            HttpClient = new HttpClient(handler) { Timeout = Timeout.InfiniteTimeSpan },
            DisposeHttpClient = true,
            MaxReceiveMessageSize = null,
        }));
    }

    public string Address { get; }

    /// <summary>Null for TCP.</summary>
    public string? SocketPath { get; }

    public string Authorization { get; }

    public bool WaitForDaemon { get; }

    public bool UseFramedSocket { get; }

    public bool BusyPoll { get; }

    public GrpcChannel Channel => _channel.Value;

    public CallOptions Options(DateTime? deadline = null, CancellationToken cancellation = default) =>
        new(Authorization.Length == 0 ? null : new Metadata { { "authorization", Authorization } }, deadline, cancellation);

    public void Dispose()
    {
        if (_channel.IsValueCreated)
        {
            _channel.Value.Dispose();
        }
    }

    private static bool IsLoopback(Uri uri) =>
        uri.Host == "localhost" || (IPAddress.TryParse(uri.DnsSafeHost, out var address) && IPAddress.IsLoopback(address));

    private static SslClientAuthenticationOptions TlsOptions(InkwellConnectionStringBuilder settings)
    {
        var options = new SslClientAuthenticationOptions();
        if (settings.CaFile.Length > 0)
        {
            options.CertificateChainPolicy = new()
            {
                TrustMode = X509ChainTrustMode.CustomRootTrust,
                RevocationMode = X509RevocationMode.NoCheck,
            };
            options.CertificateChainPolicy.CustomTrustStore.ImportFromPemFile(settings.CaFile);
        }
        if (settings.CertificateFile.Length > 0)
        {
            var key = settings.KeyFile.Length > 0 ? settings.KeyFile : null;
            options.ClientCertificates = [X509Certificate2.CreateFromPemFile(settings.CertificateFile, key)];
        }
        return options;
    }

    private static async ValueTask<Stream> ConnectAsync(EndPoint path, CancellationToken cancellation)
    {
        var socket = new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified);
        try
        {
            await socket.ConnectAsync(path, cancellation).ConfigureAwait(false);
            return new NetworkStream(socket, ownsSocket: true);
        }
        catch
        {
            socket.Dispose();
            throw;
        }
    }
}
