using Inkwell.Data;
using Microsoft.EntityFrameworkCore.Storage;

namespace Inkwell.EntityFrameworkCore.Internal;

/// <summary>The file is the daemon's, so the database always exists, and to delete it is to empty it.</summary>
internal sealed class InkwellDatabaseCreator(RelationalDatabaseCreatorDependencies dependencies) : RelationalDatabaseCreator(dependencies)
{
    /// <summary>A virtual table comes before its shadow tables, which go with it.</summary>
    private const string DropStatements = """
        SELECT printf('DROP %s IF EXISTS "%w"', type, name) FROM sqlite_schema
        WHERE type IN ('table', 'view')
          AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '__inkwell_*' AND name NOT GLOB '__cohesive_*'
          AND name NOT GLOB '_litestream_*'
        ORDER BY rootpage
        """;

    public override bool Exists() => WithConnection(_ => true);

    public override void Create()
    {
    }

    public override bool HasTables() => WithConnection(connection => Drops(connection).Count > 0);

    public override void Delete() => WithConnection(connection =>
    {
        using var transaction = connection.BeginTransaction();
        using var command = new InkwellCommand(string.Join(";", Drops(connection)), connection);
        var changed = command.ExecuteNonQuery();
        transaction.Commit();
        return changed;
    });

    private static List<string> Drops(InkwellConnection connection)
    {
        using var command = new InkwellCommand(DropStatements, connection);
        using var reader = command.ExecuteReader();
        return [.. reader.Cast<System.Data.IDataRecord>().Select(row => row.GetString(0))];
    }

    private T WithConnection<T>(Func<InkwellConnection, T> use)
    {
        Dependencies.Connection.Open();
        try
        {
            return use((InkwellConnection)Dependencies.Connection.DbConnection);
        }
        finally
        {
            Dependencies.Connection.Close();
        }
    }
}
