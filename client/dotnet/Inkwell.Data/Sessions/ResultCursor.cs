using Inkwell.Data.Values;
using Inkwell.V1;

namespace Inkwell.Data.Sessions;

/// <summary>Walks the results that have columns, and their rows, across pages.</summary>
internal sealed class ResultCursor(Pages pages)
{
    private static readonly SqlResponse BeforeFirstPage = new() { More = true };

    private SqlResponse _page = BeforeFirstPage;
    private int _result = -1;
    private PackedColumnReader[] _columns = [];
    private int _rowCount;
    private int _row = -1;

    /// <summary>Empty outside a result.</summary>
    public IReadOnlyList<Column> Columns { get; private set; } = [];

    public bool HasRows { get; private set; }

    /// <summary>The rows that each finished statement has changed; -1 for a query.</summary>
    public List<int> Changes { get; } = [];

    public bool OnRow => (uint)_row < (uint)_rowCount;

    private bool HasMoreRows => Columns.Count > 0 && _page.Partial && _result == _page.Results.Count - 1;

    public Cell this[int ordinal] => OnRow
        ? _columns[ordinal][_row]
        : throw new InvalidOperationException("The reader is not on a row. Call Read first.");

    /// <summary>The type of the value in the current or next row, or else of the column's other values.</summary>
    public Type TypeOf(int ordinal)
    {
        if (_rowCount == 0)
        {
            return Values.Columns.DeclaredTypeOf(Columns[ordinal]);
        }
        var cell = _columns[ordinal][Math.Clamp(_row, 0, _rowCount - 1)];
        return (cell.IsNull ? _columns[ordinal].CommonKind : cell.Kind) is { } kind
            ? Cell.TypeOf(kind)
            : Values.Columns.DeclaredTypeOf(Columns[ordinal]);
    }

    public bool TryNextRow()
    {
        if (_row + 1 >= _rowCount)
        {
            return false;
        }
        ++_row;
        return true;
    }

    public async ValueTask<bool> NextRowAsync(bool async, CancellationToken cancellation)
    {
        while (!TryNextRow())
        {
            if (!HasMoreRows)
            {
                _row = _rowCount;
                return false;
            }
            await ContinueResultAsync(async, cancellation).ConfigureAwait(false);
        }
        return true;
    }

    public async ValueTask<bool> NextResultAsync(bool async, CancellationToken cancellation)
    {
        while (HasMoreRows)
        {
            await ContinueResultAsync(async, cancellation).ConfigureAwait(false);
        }
        LeaveResult();
        while (true)
        {
            while (_result + 1 < _page.Results.Count)
            {
                if (_page.Results[++_result].Columns is { Count: > 0 } columns)
                {
                    Columns = columns;
                    OpenRows();
                    while (_rowCount == 0 && HasMoreRows)
                    {
                        await ContinueResultAsync(async, cancellation).ConfigureAwait(false);
                    }
                    HasRows = _rowCount > 0;
                    return true;
                }
            }
            ThrowFailure(cancellation);
            if (!_page.More)
            {
                return false;
            }
            Turn(await pages.NextAsync(async, cancellation).ConfigureAwait(false));
        }
    }

    /// <summary>Runs the remaining statements, and throws their failure. The rest of a lone query is dropped.</summary>
    public async ValueTask FinishAsync(bool async, CancellationToken cancellation)
    {
        if (HasMoreRows && _page.More && pages.IsOneQuery)
        {
            await pages.AbandonAsync(async).ConfigureAwait(false);
            (_page, _result) = (new(), -1);
        }
        while (await NextResultAsync(async, cancellation).ConfigureAwait(false))
        {
        }
    }

    private async ValueTask ContinueResultAsync(bool async, CancellationToken cancellation)
    {
        ThrowFailure(cancellation);
        Turn(await pages.NextAsync(async, cancellation).ConfigureAwait(false));
        if (_page.Results.Count == 0)
        {
            LeaveResult();
            ThrowFailure(cancellation);
            return;
        }
        _result = 0;
        OpenRows();
    }

    private void Turn(SqlResponse page)
    {
        var finished = page.Results.Count - (page.Partial ? 1 : 0);
        for (var i = 0; i < finished; ++i)
        {
            var result = page.Results[i];
            var hasColumns = result.Columns.Count > 0 || (i == 0 && _page.Partial);
            var isQuery = hasColumns && result.RowsChanged == 0 && (result.PackedRows is not null || !pages.MayHaveReturning);
            Changes.Add(isQuery ? -1 : int.CreateSaturating(result.RowsChanged));
        }
        (_page, _result) = (page, -1);
    }

    private void OpenRows()
    {
        var rows = _page.Results[_result].PackedRows;
        (_row, _rowCount) = (-1, rows?.Count ?? 0);
        _columns = new PackedColumnReader[rows?.Columns.Count ?? 0];
        for (var i = 0; i < _columns.Length; ++i)
        {
            _columns[i] = new(rows!.Columns[i]);
        }
    }

    private void LeaveResult() => (Columns, HasRows, _row, _rowCount) = ([], false, -1, 0);

    private void ThrowFailure(CancellationToken cancellation)
    {
        if (_page.Error is { } error)
        {
            LeaveResult();
            (_page, _result) = (new(), -1);
            throw Errors.ToException(error, cancellation);
        }
    }
}
