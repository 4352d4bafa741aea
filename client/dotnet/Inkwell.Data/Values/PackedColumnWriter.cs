using System.Buffers;
using System.Buffers.Binary;
using System.Globalization;
using Google.Protobuf;
using Inkwell.V1;
using Kind = Inkwell.V1.Value.KindOneofCase;

namespace Inkwell.Data.Values;

/// <summary>One column of a packed batch. All its values are of one kind, or NULL.</summary>
internal sealed class PackedColumnWriter(string name)
{
    private readonly ArrayBufferWriter<byte> _data = new();
    private readonly ArrayBufferWriter<byte> _offsets = new();
    private readonly List<int> _nullRows = [];
    private Kind _kind = Kind.Null;
    private int _rows;

    public int Size => _data.WrittenCount + _offsets.WrittenCount + _nullRows.Count;

    private bool IsFixedWidth => _kind is Kind.Integer or Kind.Real;

    public void Add<T>(T value)
    {
        switch (value)
        {
            case long number:
                AddBits(Kind.Integer, number);
                break;
            case int number:
                AddBits(Kind.Integer, number);
                break;
            case double number:
                AddBits(Kind.Real, BitConverter.DoubleToInt64Bits(number));
                break;
            case decimal number:
                AddFormatted(Kind.Decimal, number, "");
                break;
            case DateTimeOffset instant:
                AddFormatted(Kind.Instant, instant, "O");
                break;
            case string text:
                Begin(Kind.Text);
                _data.Advance(ValueEncoder.StrictUtf8.GetBytes(text, _data.GetSpan(text.Length * 3)));
                EndValue();
                break;
            default:
                Add(Cell.Of(ValueEncoder.Encode(value)));
                break;
        }
    }

    /// <summary>The message shares the writer's memory until the next <c>Add</c>.</summary>
    public PackedColumn Take()
    {
        var column = new PackedColumn { Form = (PackedColumn.Types.Form)_kind };
        if (_kind != Kind.Null)
        {
            Begin(_kind);
            column.Data = UnsafeByteOperations.UnsafeWrap(_data.WrittenMemory);
            column.Offsets = UnsafeByteOperations.UnsafeWrap(_offsets.WrittenMemory);
            column.Validity = UnsafeByteOperations.UnsafeWrap(Validity());
        }
        _data.ResetWrittenCount();
        _offsets.ResetWrittenCount();
        _nullRows.Clear();
        _rows = 0;
        return column;
    }

    private void Add(Cell cell)
    {
        if (cell.IsNull)
        {
            _nullRows.Add(_rows++);
        }
        else if (cell.Kind is Kind.Integer or Kind.Boolean or Kind.Real)
        {
            AddBits(cell.Kind == Kind.Real ? Kind.Real : Kind.Integer, cell.Bits);
        }
        else
        {
            Begin(cell.Kind);
            _data.Write(cell.Bytes);
            EndValue();
        }
    }

    private void AddBits(Kind kind, long bits)
    {
        Begin(kind);
        AppendBits(bits);
        ++_rows;
    }

    private void AddFormatted<T>(Kind kind, T value, string format)
        where T : IUtf8SpanFormattable
    {
        Begin(kind);
        value.TryFormat(_data.GetSpan(40), out var written, format, CultureInfo.InvariantCulture);
        _data.Advance(written);
        EndValue();
    }

    /// <summary>Gives the NULLs so far their places, whose width is known only with the kind.</summary>
    private void Begin(Kind kind)
    {
        if (_kind != kind)
        {
            _kind = _kind == Kind.Null
                ? kind
                : throw new InvalidOperationException($"The column {name} has had values of the kind {_kind}, and now one of {kind}.");
        }
        while (IsFixedWidth && _data.WrittenCount < _rows * sizeof(long))
        {
            AppendBits(0);
        }
        while (!IsFixedWidth && _offsets.WrittenCount <= _rows * sizeof(int))
        {
            AppendOffset();
        }
    }

    private void EndValue()
    {
        AppendOffset();
        ++_rows;
    }

    private void AppendBits(long bits)
    {
        BinaryPrimitives.WriteInt64LittleEndian(_data.GetSpan(sizeof(long)), bits);
        _data.Advance(sizeof(long));
    }

    private void AppendOffset()
    {
        BinaryPrimitives.WriteInt32LittleEndian(_offsets.GetSpan(sizeof(int)), _data.WrittenCount);
        _offsets.Advance(sizeof(int));
    }

    private byte[] Validity()
    {
        var bits = new byte[_nullRows.Count == 0 ? 0 : (_rows + 7) / 8];
        Array.Fill(bits, byte.MaxValue);
        foreach (var row in _nullRows)
        {
            bits[row >> 3] &= (byte)~(1 << (row & 7));
        }
        return bits;
    }
}
