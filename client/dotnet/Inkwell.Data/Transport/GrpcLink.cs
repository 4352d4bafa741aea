using Grpc.Core;
using Inkwell.V1;

namespace Inkwell.Data.Transport;

internal sealed class GrpcLink : ILink
{
    private static readonly Method<byte[], PipelineResponse> Pipeline = new(
        MethodType.DuplexStreaming,
        "inkwell.v1.PipelineService",
        "Pipeline",
        Marshallers.Create<byte[]>(bytes => bytes, bytes => bytes),
        Marshallers.Create<PipelineResponse>(
            (_, _) => throw new NotSupportedException(),
            context => PipelineResponse.Parser.ParseFrom(context.PayloadAsReadOnlySequence())));

    private readonly string _address;
    private readonly AsyncDuplexStreamingCall<byte[], PipelineResponse> _rpc;
    private Task? _greeting;
    private Task<Ending?> _read;
    private volatile bool _writable;

    public GrpcLink(Endpoint endpoint)
    {
        _address = endpoint.Address;
        _rpc = endpoint.Channel.CreateCallInvoker().AsyncDuplexStreamingCall(Pipeline, null, endpoint.Options());
        _read = ReadAsync();
        _greeting = GreetAsync();
    }

    // A read is always under way, so a connection that broke while it was idle is not written to.
    public bool Writable => _writable && _read is not { IsCompleted: true, Result: not null };

    public Ending? Ending { get; private set; }

    public async ValueTask<bool> WriteAsync(ReadOnlyMemory<byte> message)
    {
        try
        {
            await _rpc.RequestStream.WriteAsync(message.ToArray()).ConfigureAwait(false);
        }
        catch (Exception failure) when (EndsTheRpc(failure))
        {
            _writable = false;
        }
        return true;
    }

    public PipelineResponse? Read(int waitMilliseconds)
    {
        if (_greeting is not null)
        {
            _greeting = _greeting.Wait(waitMilliseconds) ? null : _greeting;
            return null;
        }
        if (!_read.Wait(waitMilliseconds) || (Ending = _read.Result) is not null)
        {
            return null;
        }
        var response = _rpc.ResponseStream.Current;
        _read = ReadAsync();
        return response;
    }

    public void Dispose() => _rpc.Dispose();

    private static bool EndsTheRpc(Exception failure) =>
        failure is RpcException or IOException or InvalidOperationException or OperationCanceledException or HttpRequestException;

    /// <summary>An empty message can be written once there is a connection.</summary>
    private async Task GreetAsync()
    {
        try
        {
            await _rpc.RequestStream.WriteAsync([]).ConfigureAwait(false);
            _writable = true;
        }
        catch (Exception failure) when (EndsTheRpc(failure))
        {
            // The reader finds out why.
        }
    }

    /// <summary>Null if a message has come.</summary>
    private async Task<Ending?> ReadAsync()
    {
        try
        {
            return await _rpc.ResponseStream.MoveNext().ConfigureAwait(false)
                ? null
                : Ending.Disconnected($"{_address} ended the stream");
        }
        catch (Exception failure) when (EndsTheRpc(failure))
        {
            return failure is RpcException status
                ? Ending.Of(status, _address)
                : Ending.Disconnected($"{_address}: {failure.Message}");
        }
    }
}
