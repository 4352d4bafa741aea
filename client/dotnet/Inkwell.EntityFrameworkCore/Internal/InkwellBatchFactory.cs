using Microsoft.EntityFrameworkCore.Infrastructure;
using Microsoft.EntityFrameworkCore.Update;

namespace Inkwell.EntityFrameworkCore.Internal;

/// <summary>Sends many of the statements of a SaveChanges in one round trip. The SQLite provider sends each alone.</summary>
internal sealed class InkwellBatchFactory(ModificationCommandBatchFactoryDependencies dependencies, IDbContextOptions options)
    : IModificationCommandBatchFactory
{
    private readonly int _size = RelationalOptionsExtension.Extract(options).MaxBatchSize ?? 64;

    public ModificationCommandBatch Create() => new Batch(dependencies, _size);

    private sealed class Batch(ModificationCommandBatchFactoryDependencies dependencies, int size)
        : AffectedCountModificationCommandBatch(dependencies, size);
}
