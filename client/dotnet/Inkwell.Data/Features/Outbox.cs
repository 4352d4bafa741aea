using System.Runtime.CompilerServices;
using Inkwell.Data.Transport;
using Inkwell.V1;
using Service = Inkwell.V1.OutboxService.OutboxServiceClient;

namespace Inkwell.Data;

/// <summary>Messages that commit with the writes that caused them. Delivery is at least once.</summary>
public sealed class Outbox
{
    private readonly Daemon _daemon;

    internal Outbox(Daemon daemon) => _daemon = daemon;

    /// <summary>
    /// The entries after the consumer's acknowledged cursor, and then each one as it commits. It goes on
    /// by itself after a restart of the daemon.
    /// </summary>
    public IAsyncEnumerable<Delivery> SubscribeAsync(string consumer, CancellationToken cancellationToken = default) =>
        SubscribeAsync(new SubscribeRequest { Consumer = consumer }, cancellationToken);

    /// <summary>The same from any start, such as a cursor of your own or only new entries.</summary>
    public async IAsyncEnumerable<Delivery> SubscribeAsync(SubscribeRequest start, [EnumeratorCancellation] CancellationToken cancellationToken = default)
    {
        var request = start;
        ulong? previous = null;
        var pages = _daemon.StreamAsync((channel, options) => new Service(channel).Subscribe(request, options), resumes: true, cancellationToken);
        await foreach (var page in pages.ConfigureAwait(false))
        {
            request = new() { AfterSequence = page.Cursor, Epoch = page.Epoch };
            foreach (var entry in page.Entries)
            {
                // Sequences have no gaps, so the first entry follows the cursor that the stream began at.
                yield return new(start.Consumer, page.Epoch, entry.Sequence, previous ?? entry.Sequence - 1, entry.Envelopes)
                {
                    CommittedAt = entry.CommittedAtMs == 0 ? null : DateTimeOffset.FromUnixTimeMilliseconds(entry.CommittedAtMs),
                };
                previous = entry.Sequence;
            }
        }
    }

    /// <summary>Stores the consumer's cursor. To do that together with writes, use <see cref="Request.Acknowledge"/>.</summary>
    public Task AcknowledgeAsync(Delivery delivery, CancellationToken cancellationToken = default) =>
        _daemon.CallAsync(new() { Acknowledge = delivery.Acknowledgment() }, Effect.RepeatableWrite, cancellationToken).AsTask();

    public Task<ListConsumersResponse> ListConsumersAsync(CancellationToken cancellationToken = default) =>
        _daemon.UnaryAsync((channel, options) => new Service(channel).ListConsumersAsync(new(), options), Effect.Read, cancellationToken);

    public Task DeleteConsumerAsync(string consumer, CancellationToken cancellationToken = default) => _daemon.UnaryAsync(
        (channel, options) => new Service(channel).DeleteConsumerAsync(new() { Consumer = consumer }, options),
        Effect.Write,
        cancellationToken);

    /// <summary>Removes the entries that every named consumer has acknowledged, and gives the last removed sequence.</summary>
    public async Task<ulong> PruneAsync(CancellationToken cancellationToken = default)
    {
        PruneOutboxResponse step;
        do
        {
            step = await _daemon.UnaryAsync(
                (channel, options) => new Service(channel).PruneOutboxAsync(new(), options),
                Effect.RepeatableWrite,
                cancellationToken).ConfigureAwait(false);
        }
        while (step.More);
        return step.PrunedThrough;
    }
}

/// <summary>The envelopes of one outbox entry, and its place.</summary>
public sealed record Delivery(string Consumer, string Epoch, ulong Sequence, ulong PreviousSequence, IReadOnlyList<Envelope> Envelopes)
{
    /// <summary>By the daemon's clock. Null for an entry of stored format 1.</summary>
    public DateTimeOffset? CommittedAt { get; init; }

    internal AcknowledgeRequest Acknowledgment() => new() { Consumer = Consumer, Epoch = Epoch, Sequence = Sequence };
}
