using Inkwell.Data.Values;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>Takes the values of one row of a bulk insert, in the order of its columns.</summary>
public sealed class RowWriter
{
    private readonly PackedColumnWriter[] _columns;
    private int _column;

    internal RowWriter(IEnumerable<string> columns) => _columns = [.. columns.Select(name => new PackedColumnWriter(name))];

    internal int Count { get; private set; }

    internal int Size { get; private set; }

    public RowWriter Add<T>(T value)
    {
        if (_column == _columns.Length)
        {
            throw new InvalidOperationException($"A row has more values than the {_columns.Length} columns.");
        }
        _columns[_column++].Add(value);
        return this;
    }

    internal void EndRow()
    {
        if (_column != _columns.Length)
        {
            throw new InvalidOperationException($"A row has {_column} values for {_columns.Length} columns.");
        }
        (_column, Size) = (0, 0);
        ++Count;
        foreach (var column in _columns)
        {
            Size += column.Size;
        }
    }

    /// <summary>The message shares the writer's memory until the next row.</summary>
    internal PackedRows Take()
    {
        var rows = new PackedRows { Count = Count, Columns = { _columns.Select(column => column.Take()) } };
        (Count, Size) = (0, 0);
        return rows;
    }
}
