using System.Text.Json;
using Inkwell.Data.Transport;
using Inkwell.Data.Values;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>Conditional writes of documents with a retained receipt. Conflicts are dispositions, and not exceptions.</summary>
public sealed class Commits
{
    private readonly Daemon _daemon;

    internal Commits(Daemon daemon) => _daemon = daemon;

    /// <summary>An exact retry gives the original receipt, so the driver resends it.</summary>
    public async Task<CommitResponse> CommitAsync(Commit commit, CancellationToken cancellationToken = default) =>
        (await _daemon.CallAsync(new() { Commit = commit.Message }, Effect.RepeatableWrite, cancellationToken).ConfigureAwait(false)).Commit;

    /// <summary>Null if there is no such item.</summary>
    public async Task<Item?> GetAsync(Address address, CancellationToken cancellationToken = default) =>
        (await _daemon.CallAsync(new() { GetItem = new() { Address = address } }, Effect.Read, cancellationToken).ConfigureAwait(false)).GetItem.Item;

    /// <summary>Finds out what became of a commit whose outcome is unknown.</summary>
    public Task<ReconcileResponse> ReconcileAsync(Address receipt, string fingerprint = "", CancellationToken cancellationToken = default) =>
        _daemon.UnaryAsync(
            (channel, options) => new CommitService.CommitServiceClient(channel)
                .ReconcileAsync(new() { ReceiptAddress = receipt, Fingerprint = fingerprint }, options),
            Effect.Read,
            cancellationToken);
}

/// <summary>One commit: the address of its receipt, the result to keep there, and its writes.</summary>
public sealed class Commit(Address receipt, Document result)
{
    internal CommitRequest Message { get; } = new() { ReceiptAddress = receipt, Result = result };

    /// <summary>The item must not exist.</summary>
    public Commit Create(Address address, Document value) => Add(new() { Address = address, Value = value });

    public Commit Replace(Address address, Document value, string expectedToken) =>
        Add(new() { Address = address, Value = value, ExpectedToken = expectedToken });

    /// <summary>Declares that the commit rests on a query's result, which the write to <paramref name="guard"/> protects.</summary>
    public Commit DependsOn(string queryFingerprint, Address guard)
    {
        Message.QueryDependencies.Add(new QueryDependency { QueryFingerprint = queryFingerprint, Guard = guard });
        return this;
    }

    private Commit Add(Write write)
    {
        Message.Writes.Add(write);
        return this;
    }
}

/// <summary>The values and addresses of commits.</summary>
public static class Documents
{
    public static Address At(string target, string partition, string id) => new() { Target = target, Partition = partition, Id = id };

    public static Document Json<T>(T value, JsonSerializerOptions? options = null) => new() { Json = JsonSerializer.Serialize(value, options) };

    public static Document Scalar(object value) => new() { Scalar = ValueEncoder.Encode(value) };

    public static T? Read<T>(this Document document, JsonSerializerOptions? options = null) => document.FormCase switch
    {
        Document.FormOneofCase.Scalar => Cell.Of(document.Scalar).As<T>(),
        Document.FormOneofCase.Json => JsonSerializer.Deserialize<T>(document.Json, options),
        _ => throw new InvalidCastException("The document has a contract of its own. Read its PortableJson."),
    };
}
