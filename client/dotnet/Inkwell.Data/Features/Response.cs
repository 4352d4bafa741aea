using Inkwell.Data.Values;
using Inkwell.V1;

namespace Inkwell.Data;

public sealed class Response
{
    private readonly ExecuteResponse _message;

    internal Response(ExecuteResponse message) => _message = message;

    /// <summary>The idempotency key was known, so nothing ran and these are the first run's results.</summary>
    public bool Replayed => _message.Replayed;

    /// <summary>One for each statement.</summary>
    public IReadOnlyList<Result> Results => field ??= [.. _message.Results.Select(result => new Result(
        (long)result.RowsChanged,
        result.HasLastInsertRowid ? result.LastInsertRowid : null,
        [.. result.Rows.Select(row => new ResultRow(result.Columns, row))]))];
}

public sealed record Result(long RowsChanged, long? LastInsertRowId, IReadOnlyList<ResultRow> Rows);

public sealed class ResultRow
{
    private readonly IReadOnlyList<Column> _columns;
    private readonly Row _row;

    internal ResultRow(IReadOnlyList<Column> columns, Row row) => (_columns, _row) = (columns, row);

    /// <summary>NULL is null, and fails for a value type that is not nullable.</summary>
    public T? Get<T>(int ordinal) => IsMissing(ordinal) || Cell.Of(_row.Values[ordinal]).IsNull
        ? default(T) is null ? default : throw new InvalidOperationException($"The column {_columns[ordinal].Name} is NULL.")
        : Cell.Of(_row.Values[ordinal]).As<T>();

    public T? Get<T>(string name) => Get<T>(Columns.OrdinalOf(_columns, name));

    /// <summary>In a relation query: the field is absent, which is not the same as null.</summary>
    public bool IsMissing(string name) => IsMissing(Columns.OrdinalOf(_columns, name));

    private bool IsMissing(int ordinal) => _row.Values.Count == 0 || _row.Values[ordinal].KindCase == Value.KindOneofCase.None;
}
