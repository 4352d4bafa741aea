using System.Runtime.CompilerServices;
using Google.Protobuf;
using Inkwell.Data.Transport;
using Inkwell.Data.Values;
using Inkwell.V1;
using static Inkwell.V1.TransitionWrite.Types;

namespace Inkwell.Data;

/// <summary>How a type is stored. docs/reference/entities.md gives the defaults of what is left out.</summary>
/// <param name="Name">The entity type's name in the database.</param>
/// <param name="Identity">The property that identifies an entity.</param>
/// <param name="Partition">The property that partitions them, if there is one.</param>
public sealed record EntityOptions(string Name, string Identity, string Partition = "")
{
    /// <summary>Changes the rest of the registration, such as the table, the revision or the module.</summary>
    public Action<RegisterEntityRequest>? Configure { get; init; }
}

/// <summary>An entity as it is stored. The token is new on every write; the version is the caller's own.</summary>
public sealed record Stored<T>(T Value, long Version, string Token);

/// <summary>Writes whole entities. An id or a partition is a string, a Guid or an enum.</summary>
public sealed class EntityRepository<T>
    where T : class
{
    private readonly Daemon _daemon;
    private readonly EntityShape<T> _shape;

    private EntityRepository(Daemon daemon, EntityShape<T> shape, EntityMapping mapping) =>
        (_daemon, _shape, Mapping) = (daemon, shape, mapping);

    /// <summary>With the defaults filled in.</summary>
    public EntityMapping Mapping { get; }

    /// <summary>Null if there is no such entity.</summary>
    public async Task<Stored<T>?> FindAsync(object id, object? partition = null, CancellationToken cancellationToken = default)
    {
        var request = new GetEntityRequest { EntityName = Mapping.Name, Id = KeyOf(id), Partition = KeyOf(partition) };
        var reply = await _daemon.CallAsync(new() { GetEntity = request }, Effect.Read, cancellationToken).ConfigureAwait(false);
        return reply.GetEntity.Entity is { } entity ? _shape.FromMessage(entity) : null;
    }

    /// <summary>The entities of a partition, by id. Each page is read from a snapshot of its own.</summary>
    public async IAsyncEnumerable<Stored<T>> ListAsync(object? partition = null, [EnumeratorCancellation] CancellationToken cancellationToken = default)
    {
        var request = new ListEntitiesRequest { EntityName = Mapping.Name, Partition = KeyOf(partition), Limit = 1000 };
        do
        {
            var page = (await _daemon.CallAsync(new() { ListEntities = request }, Effect.Read, cancellationToken).ConfigureAwait(false)).ListEntities;
            foreach (var entity in page.Entities)
            {
                yield return _shape.FromMessage(entity);
            }
            request.AfterId = page.NextAfterId;
        }
        while (request.AfterId.Length > 0);
    }

    /// <summary>Fails with <c>ENTITY_EXISTS</c> if it is there. A write that emits envelopes is applied once, and is resent.</summary>
    public Task<Stored<T>> InsertAsync(T value, IEnumerable<Envelope>? emit = null, CancellationToken cancellationToken = default) =>
        WriteAsync(new() { Entity = _shape.ToMessage(value, 0), InsertOnly = true, Emit = { emit ?? [] } }, cancellationToken);

    /// <summary>Fails with <c>CONCURRENCY_CONFLICT</c> unless the stored entity still has this token.</summary>
    public Task<Stored<T>> UpdateAsync(Stored<T> changed, IEnumerable<Envelope>? emit = null, CancellationToken cancellationToken = default) =>
        WriteAsync(
            new() { Entity = _shape.ToMessage(changed.Value, changed.Version), ExpectedToken = changed.Token, Emit = { emit ?? [] } },
            cancellationToken);

    /// <summary>Inserts or overwrites all of them, or none.</summary>
    public Task<IReadOnlyList<Stored<T>>> UpsertAsync(IEnumerable<T> values, CancellationToken cancellationToken = default) =>
        WriteAllAsync([.. values.Select(value => new EntityWrite { Entity = _shape.ToMessage(value, 0) })], cancellationToken);

    /// <summary>False if it was not there. With a token, that is a conflict too.</summary>
    public async Task<bool> DeleteAsync(object id, object? partition = null, string? expectedToken = null, CancellationToken cancellationToken = default)
    {
        var request = new DeleteEntityRequest { EntityName = Mapping.Name, Id = KeyOf(id), Partition = KeyOf(partition) };
        if (expectedToken is not null)
        {
            request.ExpectedToken = expectedToken;
        }
        return (await _daemon.CallAsync(new() { DeleteEntity = request }, Effect.Write, cancellationToken).ConfigureAwait(false)).DeleteEntity.Deleted;
    }

    /// <summary>Writes the entity and keeps a receipt of the operation. An exact retry gives that receipt.</summary>
    public async Task<TransitionOutcome<T>> CommitTransitionAsync(Transition<T> transition, CancellationToken cancellationToken = default)
    {
        var write = new TransitionWrite
        {
            Entity = _shape.ToMessage(transition.Value, transition.Version),
            SubjectCondition = transition.ExpectedToken is null ? SubjectCondition.MustBeAbsent : SubjectCondition.MustExist,
        };
        if (transition.ExpectedToken is not null)
        {
            write.ExpectedToken = transition.ExpectedToken;
        }
        var request = new CommitTransitionRequest
        {
            EntityName = Mapping.Name,
            Operation = WithSubjectType(transition.Operation),
            Write = write,
            Decision = transition.Decision,
            Result = ByteString.CopyFrom(transition.Result.Span),
            Envelopes = { transition.Envelopes },
            GuaranteeDemands = ByteString.CopyFrom(transition.GuaranteeDemands.Span),
            Evidence = ByteString.CopyFrom(transition.Evidence.Span),
        };
        var response = (await _daemon.CallAsync(new() { CommitTransition = request }, Effect.RepeatableWrite, cancellationToken)
            .ConfigureAwait(false)).CommitTransition;
        return Outcome(response.Disposition, response.Receipt, response.Diagnostic);
    }

    /// <summary>The receipt of the operation's occurrence.</summary>
    public async Task<TransitionOutcome<T>> FindTransitionAsync(TransitionOperation operation, CancellationToken cancellationToken = default)
    {
        var request = new FindTransitionRequest { EntityName = Mapping.Name, Operation = WithSubjectType(operation) };
        var response = (await _daemon.CallAsync(new() { FindTransition = request }, Effect.Read, cancellationToken).ConfigureAwait(false)).FindTransition;
        return Outcome(response.Disposition, response.Receipt, response.Diagnostic);
    }

    /// <summary>The receipt that created the operation's subject, if it had the same intent.</summary>
    public async Task<TransitionOutcome<T>> FindCreationAsync(TransitionOperation operation, CancellationToken cancellationToken = default)
    {
        var request = new FindCreationRequest { EntityName = Mapping.Name, Operation = WithSubjectType(operation) };
        var response = (await _daemon.CallAsync(new() { FindCreation = request }, Effect.Read, cancellationToken).ConfigureAwait(false)).FindCreation;
        return Outcome(response.Disposition, response.Receipt, response.Diagnostic);
    }

    internal static async Task<EntityRepository<T>> RegisterAsync(Daemon daemon, EntityOptions settings, CancellationToken cancellation)
    {
        var shape = new EntityShape<T>();
        var request = new RegisterEntityRequest
        {
            Mapping = new() { Name = settings.Name, Fields = { shape.Contracts }, IdentityField = settings.Identity, PartitionField = settings.Partition },
        };
        settings.Configure?.Invoke(request);
        var response = await daemon.UnaryAsync(
            (channel, options) => new EntityService.EntityServiceClient(channel).RegisterEntityAsync(request, options),
            Effect.RepeatableWrite,
            cancellation).ConfigureAwait(false);
        return new(daemon, shape, response.Mapping);
    }

    private static string KeyOf(object? key) => key switch
    {
        null => "",
        string text => ValueEncoder.WellFormed(text),
        Guid guid => ValueEncoder.TextOf(guid),
        Enum member => member.ToString(),
        _ => throw new ArgumentException($"An id or a partition is a string, a Guid or an enum, and not a {key.GetType().Name}."),
    };

    private TransitionOperation WithSubjectType(TransitionOperation operation) =>
        operation.SubjectType.Length > 0 ? operation : new(operation) { SubjectType = Mapping.ShapeId };

    private TransitionOutcome<T> Outcome(TransitionDisposition disposition, TransitionReceipt? receipt, Diagnostic? diagnostic) =>
        new(disposition, receipt is null ? null : _shape.FromMessage(receipt.Entity), receipt, diagnostic);

    private async Task<Stored<T>> WriteAsync(EntityWrite write, CancellationToken cancellation) =>
        (await WriteAllAsync([write], cancellation).ConfigureAwait(false))[0];

    private async Task<IReadOnlyList<Stored<T>>> WriteAllAsync(EntityWrite[] writes, CancellationToken cancellation)
    {
        if (writes.Length == 0)
        {
            return [];
        }
        var request = new UpsertEntitiesRequest { EntityName = Mapping.Name, Writes = { writes } };
        var effect = writes.All(write => write.Emit.Count > 0) ? Effect.RepeatableWrite : Effect.Write;
        var reply = await _daemon.CallAsync(new() { UpsertEntities = request }, effect, cancellation).ConfigureAwait(false);
        return [.. reply.UpsertEntities.Entities.Select(_shape.FromMessage)];
    }
}
