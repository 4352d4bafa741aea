using Inkwell.V1;
using static Inkwell.V1.CommitTransitionRequest.Types;

namespace Inkwell.Data;

/// <summary>One step of a process, as docs/reference/transitions.md describes it.</summary>
/// <param name="Operation">Its subject type is that of the repository, unless it has one.</param>
/// <param name="Value">The entity after the step.</param>
/// <param name="ExpectedToken">Null if the step creates the entity.</param>
public sealed record Transition<T>(TransitionOperation Operation, T Value, string? ExpectedToken)
{
    public long Version { get; init; }

    public Decision Decision { get; init; } = Decision.Applied;

    public ReadOnlyMemory<byte> Result { get; init; }

    /// <summary>Kept in the receipt. They never reach the outbox.</summary>
    public IReadOnlyList<Envelope> Envelopes { get; init; } = [];

    public ReadOnlyMemory<byte> GuaranteeDemands { get; init; }

    public ReadOnlyMemory<byte> Evidence { get; init; }
}

/// <summary>A committed or replayed step has its entity and receipt, and a conflict has a diagnostic.</summary>
public sealed record TransitionOutcome<T>(TransitionDisposition Disposition, Stored<T>? Entity, TransitionReceipt? Receipt, Diagnostic? Diagnostic);
