using System.Buffers.Binary;
using System.Runtime.InteropServices;
using Google.Protobuf;
using Inkwell.V1;
using Kind = Inkwell.V1.Value.KindOneofCase;

namespace Inkwell.Data.Values;

/// <summary>One column of a page of packed rows.</summary>
internal readonly struct PackedColumnReader(PackedColumn column)
{
    private const Kind Mixed = (Kind)PackedColumn.Types.Form.Mixed;

    private readonly Kind _kind = (Kind)column.Form;
    private readonly ArraySegment<byte> _validity = BytesOf(column.Validity);
    private readonly ArraySegment<byte> _offsets = BytesOf(column.Offsets);
    private readonly ArraySegment<byte> _data = BytesOf(column.Data);

    public Cell this[int row]
    {
        get
        {
            if (_kind == Kind.Null || (_validity.Count > 0 && (_validity[row >> 3] >> (row & 7) & 1) == 0))
            {
                return new(Kind.Null);
            }
            if (_kind is Kind.Integer or Kind.Real)
            {
                return new(_kind, BinaryPrimitives.ReadInt64LittleEndian(_data.AsSpan(row * sizeof(long))));
            }
            var start = BinaryPrimitives.ReadInt32LittleEndian(_offsets.AsSpan(row * sizeof(int)));
            var end = BinaryPrimitives.ReadInt32LittleEndian(_offsets.AsSpan((row + 1) * sizeof(int)));
            var bytes = _data.AsSpan(start, end - start);
            return _kind == Mixed ? Cell.Of(Value.Parser.ParseFrom(bytes)) : new(_kind, 0, bytes);
        }
    }

    /// <summary>The kind of every value that is not NULL, if they have one.</summary>
    public Kind? CommonKind => _kind is Mixed or Kind.Null ? null : _kind;

    private static ArraySegment<byte> BytesOf(ByteString bytes) =>
        MemoryMarshal.TryGetArray(bytes.Memory, out var segment) ? segment : bytes.ToByteArray();
}
