using System.Collections;
using System.Data;
using System.Data.Common;
using System.Diagnostics.CodeAnalysis;
using Inkwell.Data.Sessions;
using Inkwell.Data.Values;

namespace Inkwell.Data;

/// <summary>Streams results. Closing it runs the remaining statements, and throws if one fails.</summary>
[SuppressMessage("Design", "CA1010", Justification = "ADO.NET's base class is not generic.")]
public sealed class InkwellDataReader : DbDataReader
{
    private static readonly Task<bool> True = Task.FromResult(true);

    private readonly ResultCursor _cursor;
    private readonly InkwellConnection? _connectionToClose;
    private bool _closed;

    internal InkwellDataReader(ResultCursor cursor, InkwellConnection? connectionToClose) =>
        (_cursor, _connectionToClose) = (cursor, connectionToClose);

    public override int Depth => 0;

    public override int FieldCount => Cursor.Columns.Count;

    public override bool HasRows => Cursor.HasRows;

    public override bool IsClosed => _closed;

    /// <summary>-1 if every statement was a query.</summary>
    public override int RecordsAffected
    {
        get
        {
            long total = -1;
            foreach (var changed in _cursor.Changes)
            {
                total = changed < 0 ? total : Math.Max(total, 0) + changed;
            }
            return int.CreateSaturating(total);
        }
    }

    internal List<int> Changes => _cursor.Changes;

    private ResultCursor Cursor => _closed ? throw new InvalidOperationException("The reader is closed.") : _cursor;

    public override object this[int ordinal] => GetValue(ordinal);

    public override object this[string name] => GetValue(GetOrdinal(name));

    public override bool Read() => Cursor.TryNextRow() || Synchronous.Result(_cursor.NextRowAsync(async: false, default));

    public override Task<bool> ReadAsync(CancellationToken cancellationToken) =>
        cancellationToken.IsCancellationRequested ? Task.FromCanceled<bool>(cancellationToken)
        : Cursor.TryNextRow() ? True
        : _cursor.NextRowAsync(async: true, cancellationToken).AsTask();

    public override bool NextResult() => Synchronous.Result(Cursor.NextResultAsync(async: false, default));

    public override Task<bool> NextResultAsync(CancellationToken cancellationToken) => Cursor.NextResultAsync(async: true, cancellationToken).AsTask();

    public override void Close() => Synchronous.Result(CloseAsync(async: false, default));

    public override Task CloseAsync() => CloseAsync(async: true, default).AsTask();

    public override async ValueTask DisposeAsync()
    {
        await CloseAsync(async: true, default).ConfigureAwait(false);
        await base.DisposeAsync().ConfigureAwait(false);
    }

    public override string GetName(int ordinal) => Cursor.Columns[ordinal].Name;

    public override int GetOrdinal(string name) => Columns.OrdinalOf(Cursor.Columns, name);

    public override Type GetFieldType(int ordinal) => Cursor.TypeOf(ordinal);

    public override string GetDataTypeName(int ordinal) =>
        Cursor.Columns[ordinal].DeclaredType.Split('(')[0] is { Length: > 0 } declared ? declared
        : GetFieldType(ordinal) is var type && type == typeof(long) ? "INTEGER"
        : type == typeof(double) ? "REAL"
        : type == typeof(byte[]) || type == typeof(object) ? "BLOB"
        : "TEXT";

    public override bool IsDBNull(int ordinal) => _cursor[ordinal].IsNull;

    public override object GetValue(int ordinal) => _cursor[ordinal].AsObject();

    public override T GetFieldValue<T>(int ordinal) => _cursor[ordinal].As<T>();

    public override bool GetBoolean(int ordinal) => _cursor[ordinal].AsBoolean();

    public override byte GetByte(int ordinal) => checked((byte)GetInt64(ordinal));

    public override short GetInt16(int ordinal) => checked((short)GetInt64(ordinal));

    public override int GetInt32(int ordinal) => checked((int)GetInt64(ordinal));

    public override long GetInt64(int ordinal) => _cursor[ordinal].AsInt64();

    public override float GetFloat(int ordinal) => (float)GetDouble(ordinal);

    public override double GetDouble(int ordinal) => _cursor[ordinal].AsDouble();

    public override decimal GetDecimal(int ordinal) => _cursor[ordinal].AsDecimal();

    public override char GetChar(int ordinal) => _cursor[ordinal].AsChar();

    public override string GetString(int ordinal) => _cursor[ordinal].AsString();

    public override Guid GetGuid(int ordinal) => _cursor[ordinal].AsGuid();

    public override DateTime GetDateTime(int ordinal) => _cursor[ordinal].AsDateTime();

    public DateTimeOffset GetDateTimeOffset(int ordinal) => _cursor[ordinal].AsInstant();

    public TimeSpan GetTimeSpan(int ordinal) => _cursor[ordinal].AsTimeSpan();

    public override long GetBytes(int ordinal, long dataOffset, byte[]? buffer, int bufferOffset, int length) =>
        CopyPart(_cursor[ordinal].AsBytes(), dataOffset, buffer, bufferOffset, length);

    public override long GetChars(int ordinal, long dataOffset, char[]? buffer, int bufferOffset, int length) =>
        CopyPart(GetString(ordinal).AsSpan(), dataOffset, buffer, bufferOffset, length);

    public override int GetValues(object[] values)
    {
        var count = Math.Min(values.Length, FieldCount);
        for (var i = 0; i < count; ++i)
        {
            values[i] = GetValue(i);
        }
        return count;
    }

    public override IEnumerator GetEnumerator() => new DbEnumerator(this, closeReader: false);

    public override DataTable? GetSchemaTable()
    {
        if (FieldCount == 0)
        {
            return null;
        }
        var schema = new DataTable("SchemaTable");
        schema.Columns.AddRange([
            new(SchemaTableColumn.ColumnName), new(SchemaTableColumn.ColumnOrdinal, typeof(int)),
            new(SchemaTableColumn.ColumnSize, typeof(int)), new(SchemaTableColumn.DataType, typeof(Type)),
            new("DataTypeName"), new(SchemaTableColumn.BaseTableName), new(SchemaTableColumn.BaseColumnName),
            new(SchemaTableColumn.IsExpression, typeof(bool)), new(SchemaTableColumn.AllowDBNull, typeof(bool))]);
        foreach (var (i, column) in Cursor.Columns.Index())
        {
            var computed = column.Table.Length == 0;
            schema.Rows.Add(
                column.Name, i, -1, GetFieldType(i), GetDataTypeName(i),
                computed ? null : column.Table, computed ? null : column.Origin, computed, true);
        }
        return schema;
    }

    internal static async ValueTask<int> CountAsync(ValueTask<InkwellDataReader> running, bool async, CancellationToken cancellation)
    {
        var reader = await running.ConfigureAwait(false);
        while (await reader._cursor.NextResultAsync(async, cancellation).ConfigureAwait(false))
        {
        }
        return reader.RecordsAffected;
    }

    internal static async ValueTask<object?> ScalarAsync(ValueTask<InkwellDataReader> running, bool async, CancellationToken cancellation)
    {
        var reader = await running.ConfigureAwait(false);
        var value = reader._cursor.TryNextRow() ? reader.GetValue(0) : null;
        await reader.CloseAsync(async, cancellation).ConfigureAwait(false);
        return value;
    }

    private static long CopyPart<T>(ReadOnlySpan<T> data, long dataOffset, T[]? buffer, int bufferOffset, int length)
    {
        if (buffer is null)
        {
            return data.Length;
        }
        var rest = data[(int)Math.Min(dataOffset, data.Length)..];
        var part = rest[..Math.Min(length, rest.Length)];
        part.CopyTo(buffer.AsSpan(bufferOffset));
        return part.Length;
    }

    private async ValueTask CloseAsync(bool async, CancellationToken cancellation)
    {
        if (_closed)
        {
            return;
        }
        _closed = true;
        try
        {
            await _cursor.FinishAsync(async, cancellation).ConfigureAwait(false);
        }
        finally
        {
            if (_connectionToClose is not null)
            {
                await _connectionToClose.CloseAsync(async).ConfigureAwait(false);
            }
        }
    }
}
