using System.Data.Common;
using System.Globalization;
using Microsoft.Data.Sqlite;

namespace Inkwell.Tests;

/// <summary>Inkwell beside Microsoft.Data.Sqlite.</summary>
public sealed class LikeSqliteTests : DaemonTest
{
    private const string Schema = "CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER CHECK (n IS NOT 13), s TEXT UNIQUE, x)";

    private static readonly string[] Statements =
    [
        "INSERT INTO t (n, s, x) VALUES (@n, @s, @x)",
        "INSERT OR REPLACE INTO t (id, s, x) VALUES (@n, @s, @x) RETURNING id, x",
        "INSERT INTO t (s, x) VALUES (@s, @x) ON CONFLICT (s) DO UPDATE SET n = @n; SELECT changes()",
        "UPDATE t SET x = @x, n = @n WHERE id % 5 = @n % 5",
        "UPDATE t SET n = n + 1 WHERE s = @s RETURNING n",
        "DELETE FROM t WHERE id % 17 = @n",
        "SELECT * FROM t ORDER BY id",
        "SELECT typeof(@x), quote(@x); SELECT count(*), sum(n), max(s) FROM t; -- the end",
        "SELECT s, x FROM t WHERE x = @x OR n = @n ORDER BY id",
        "SELECT nothing_here FROM t",
    ];

    private static readonly Random Seeded = new(int.Parse(Environment.GetEnvironmentVariable("INKWELL_SEED") ?? "1", CultureInfo.InvariantCulture));

    [Fact]
    public void RandomCommandsGiveTheSameResults()
    {
        using var sqlite = new SqliteConnection("Data Source=:memory:");
        sqlite.Open();
        DbConnection[] both = [sqlite, Connection];
        Array.ForEach(both, connection => connection.Execute(Schema));
        var transactions = new DbTransaction?[2];
        for (var step = 0; step < 2000; ++step)
        {
            var (sql, x, n, s) = (Seeded.GetItems(Statements, 1)[0], AnyValue(), Seeded.Next(20), $"é{Seeded.Next(60)}");
            var ending = Seeded.Next(30);
            var outcomes = both.Select((connection, side) =>
            {
                if (ending < 2)
                {
                    (ending == 0 ? (Action<DbTransaction?>)(open => open?.Commit()) : open => open?.Rollback())(transactions[side]);
                    transactions[side] = transactions[side] is null ? connection.BeginTransaction() : null;
                }
                return Outcome(connection, transactions[side], sql, new() { ["x"] = x, ["@n"] = n, ["s"] = s });
            }).ToList();
            Assert.True(outcomes[0] == outcomes[1], $"step {step}: {sql} with {x}\n{outcomes[0]}\n{outcomes[1]}");
        }
    }

    [Fact]
    public void EachReadsWhatTheOtherWritesToALiveFile()
    {
        Connection.Execute("CREATE TABLE scalar (x)");
        using var sqlite = new SqliteConnection($"Data Source={Daemon.File("db")};Pooling=false");
        sqlite.Open();
        void Check<T>(T value)
        {
            foreach (var (writer, reader) in new (DbConnection, DbConnection)[] { (sqlite, Connection), (Connection, sqlite) })
            {
                Outcome(writer, null, "DELETE FROM scalar; INSERT INTO scalar VALUES (@x)", new() { ["x"] = value! });
                using var command = reader.CreateCommand();
                command.CommandText = "SELECT x FROM scalar";
                using var row = command.ExecuteReader();
                Assert.True(row.Read());
                Assert.Equal(value, row.GetFieldValue<T>(0));
            }
        }
        for (var i = 0; i < 10; ++i)
        {
            var time = new DateTime(Seeded.NextInt64(TimeSpan.TicksPerDay, DateTime.MaxValue.Ticks - TimeSpan.TicksPerDay));
            Check(time);
            Check(new DateTimeOffset(time, TimeSpan.FromMinutes(Seeded.Next(-840, 840))));
            Check(DateOnly.FromDateTime(time));
            Check(TimeOnly.FromDateTime(time));
            Check(time - DateTime.UnixEpoch);
            Check(new decimal(Seeded.Next(), Seeded.Next(), Seeded.Next(), i % 2 == 0, (byte)Seeded.Next(29)));
            Check(new Guid(Bytes(16)));
            Check(Bytes(i));
            Check((float)Seeded.NextDouble());
            Check((DayOfWeek)(i % 7));
            Check(i % 2 == 0);
            Check((char)('a' + i));
            Check((uint)Seeded.NextInt64(uint.MaxValue));
        }
    }

    private static byte[] Bytes(int count) => [.. Enumerable.Range(0, count).Select(_ => (byte)Seeded.Next(256))];

    /// <summary>Of the types that both store in the same form.</summary>
    private static object AnyValue() => Seeded.Next(13) switch
    {
        0 => DBNull.Value,
        1 => Seeded.NextInt64(long.MinValue, long.MaxValue),
        2 => Seeded.Next(1000) / 8.0,
        3 => $"🖋'{Seeded.Next(9)}",
        4 => "",
        5 => Bytes(Seeded.Next(4)),
        6 => Seeded.Next(2) == 0,
        7 => new Guid(Bytes(16)),
        8 => new DateTime(Seeded.NextInt64(DateTime.MaxValue.Ticks / 1000) * 1000),
        9 => DateOnly.FromDayNumber(Seeded.Next(3_000_000)),
        10 => new TimeOnly(Seeded.NextInt64(86_400 * 2) * 5_000_000),
        11 => new TimeSpan(Seeded.NextInt64(long.MinValue, long.MaxValue)),
        _ => (short)Seeded.Next(20),
    };

    private static string Outcome(DbConnection connection, DbTransaction? transaction, string sql, Dictionary<string, object> values)
    {
        using var command = connection.CreateCommand();
        (command.CommandText, command.Transaction) = (sql, transaction);
        foreach (var (name, value) in values)
        {
            var parameter = command.CreateParameter();
            (parameter.ParameterName, parameter.Value) = (name, value);
            command.Parameters.Add(parameter);
        }
        var seen = new List<object>();
        try
        {
            using var reader = command.ExecuteReader();
            do
            {
                seen.Add(reader.HasRows);
                seen.AddRange(Enumerable.Range(0, reader.FieldCount).Select(reader.GetName));
                while (reader.Read())
                {
                    seen.AddRange(Enumerable.Range(0, reader.FieldCount).Select(i => reader.IsDBNull(i)
                        ? "NULL"
                        : $"{reader.GetFieldType(i).Name} {(reader[i] is byte[] bytes ? Convert.ToHexString(bytes) : reader[i])}"));
                }
            }
            while (reader.NextResult());
            seen.Add(reader.RecordsAffected);
        }
        catch (DbException failure)
        {
            return $"{(failure as SqliteException)?.SqliteExtendedErrorCode ?? ((InkwellException)failure).SqliteExtendedErrorCode}";
        }
        return string.Join('|', seen);
    }
}
