using System.Data.Common;
using Inkwell.Data;
using Microsoft.EntityFrameworkCore.Sqlite.Storage.Internal;
using Microsoft.EntityFrameworkCore.Storage;

namespace Inkwell.EntityFrameworkCore.Internal;

internal sealed class InkwellRelationalConnection(RelationalConnectionDependencies dependencies)
    : RelationalConnection(dependencies), ISqliteRelationalConnection
{
    /// <summary>Only the SQLite provider's database creator asks for one, and that is replaced.</summary>
    public ISqliteRelationalConnection CreateReadOnlyConnection() => throw new NotSupportedException();

    protected override DbConnection CreateDbConnection() =>
        Dependencies.ContextOptions.FindExtension<InkwellOptions>()?.Source is { } source && source.ConnectionString == ConnectionString
            ? source.CreateConnection()
            : new InkwellConnection(GetValidatedConnectionString());
}
