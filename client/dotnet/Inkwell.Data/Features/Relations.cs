using System.Runtime.CompilerServices;
using Google.Protobuf;
using Inkwell.Data.Transport;
using Inkwell.Data.Values;
using Inkwell.V1;
using Service = Inkwell.V1.RelationService.RelationServiceClient;

namespace Inkwell.Data;

/// <summary>Typed query trees, which the daemon compiles to one SELECT or refuses.</summary>
public sealed class Relations
{
    private readonly Daemon _daemon;

    internal Relations(Daemon daemon) => _daemon = daemon;

    /// <summary>Streams the rows from one snapshot.</summary>
    public async IAsyncEnumerable<ResultRow> RunAsync(
        RelationQuery query,
        IReadOnlyDictionary<string, object>? parameters = null,
        [EnumeratorCancellation] CancellationToken cancellationToken = default)
    {
        await foreach (var part in PartsAsync(query, parameters, default, cancellationToken).ConfigureAwait(false))
        {
            foreach (var row in part.Rows)
            {
                yield return row;
            }
        }
    }

    /// <summary>Up to the query's limit of rows, from after the cursor of the page before.</summary>
    public async Task<RelationPage> ReadPageAsync(
        RelationQuery query,
        IReadOnlyDictionary<string, object>? parameters = null,
        byte[]? cursor = null,
        CancellationToken cancellationToken = default)
    {
        var parts = await PartsAsync(query, parameters, cursor, cancellationToken).ToListAsync(cancellationToken).ConfigureAwait(false);
        return new([.. parts.SelectMany(part => part.Rows)], parts.LastOrDefault()?.NextCursor);
    }

    /// <summary>Gives the SQL for review. With a name, it is also stored as a template.</summary>
    public Task<CompileRelationResponse> CompileAsync(RelationQuery query, string templateName = "", CancellationToken cancellationToken = default) =>
        _daemon.UnaryAsync(
            (channel, options) => new Service(channel).CompileRelationAsync(new() { Query = query, TemplateName = templateName }, options),
            templateName.Length == 0 ? Effect.Read : Effect.RepeatableWrite,
            cancellationToken);

    private async IAsyncEnumerable<RelationPage> PartsAsync(
        RelationQuery query,
        IReadOnlyDictionary<string, object>? parameters,
        byte[]? cursor,
        [EnumeratorCancellation] CancellationToken cancellation)
    {
        var request = new RunRelationRequest { Query = query, Cursor = ByteString.CopyFrom(cursor ?? []) };
        request.Parameters.AddRange(parameters?.Select(pair => new Binding { Name = pair.Key, Value = ValueEncoder.Encode(pair.Value) }) ?? []);
        IReadOnlyList<Column>? columns = null;
        var messages = _daemon.StreamAsync((channel, options) => new Service(channel).RunRelation(request, options), resumes: false, cancellation);
        await foreach (var message in messages.ConfigureAwait(false))
        {
            columns ??= message.Columns;
            yield return new(
                [.. message.Rows.Select(row => new ResultRow(columns, row))],
                message.NextCursor.IsEmpty ? null : message.NextCursor.ToByteArray());
        }
    }
}

/// <summary>The cursor is null on the last page.</summary>
public sealed record RelationPage(IReadOnlyList<ResultRow> Rows, byte[]? NextCursor);
