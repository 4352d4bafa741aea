using System.Buffers.Text;
using System.Globalization;
using System.Text;
using Inkwell.V1;
using Kind = Inkwell.V1.Value.KindOneofCase;

namespace Inkwell.Data.Values;

/// <summary>One value of a result. It converts as Microsoft.Data.Sqlite does, but never loses part of a value.</summary>
internal readonly ref struct Cell(Kind kind, long bits = 0, ReadOnlySpan<byte> bytes = default)
{
    private const double JulianDayOfFirstDate = 1721425.5;

    public Kind Kind { get; } = kind;

    /// <summary>An integer, a boolean or the bits of a real.</summary>
    public long Bits { get; } = bits;

    /// <summary>Of every other kind.</summary>
    public ReadOnlySpan<byte> Bytes { get; } = bytes;

    public bool IsNull => Kind is Kind.Null or Kind.None;

    private static CultureInfo Invariant => CultureInfo.InvariantCulture;

    private bool IsInteger => Kind is Kind.Integer or Kind.Boolean;

    private double Real => BitConverter.Int64BitsToDouble(Bits);

    public static Cell Of(Value value) => value.KindCase switch
    {
        Kind.Integer => new(Kind.Integer, value.Integer),
        Kind.Boolean => new(Kind.Boolean, value.Boolean ? 1 : 0),
        Kind.Real => new(Kind.Real, BitConverter.DoubleToInt64Bits(value.Real)),
        Kind.Blob => new(Kind.Blob, 0, value.Blob.Span),
        Kind.MalformedText => new(Kind.MalformedText, 0, value.MalformedText.Span),
        _ => new(value.KindCase, 0, Encoding.UTF8.GetBytes(value.Text + value.Decimal + value.Guid + value.Date + value.Instant)),
    };

    public static Type TypeOf(Kind kind) => kind switch
    {
        Kind.Integer => typeof(long),
        Kind.Real => typeof(double),
        Kind.Text or Kind.MalformedText => typeof(string),
        Kind.Boolean => typeof(bool),
        Kind.Decimal => typeof(decimal),
        Kind.Guid => typeof(Guid),
        Kind.Date => typeof(DateOnly),
        Kind.Instant => typeof(DateTimeOffset),
        _ => typeof(byte[]),
    };

    public object AsObject() => Kind switch
    {
        Kind.Integer => Bits,
        Kind.Real => Real,
        Kind.Text or Kind.MalformedText => AsString(),
        Kind.Blob => Bytes.ToArray(),
        Kind.Boolean => Bits != 0,
        Kind.Decimal => AsDecimal(),
        Kind.Guid => AsGuid(),
        Kind.Date => AsDate(),
        Kind.Instant => AsInstant(),
        _ => DBNull.Value,
    };

    public long AsInt64()
    {
        if (IsInteger)
        {
            return Bits;
        }
        if (Kind == Kind.Real)
        {
            return double.IsInteger(Real) ? checked((long)Real) : throw Mismatch("an integer");
        }
        var number = AsDecimal();
        return decimal.IsInteger(number) ? (long)number : throw Mismatch("an integer");
    }

    public bool AsBoolean() => AsInt64() != 0;

    public double AsDouble() =>
        Kind == Kind.Real ? Real
        : IsInteger ? Bits
        : double.TryParse(Bytes, NumberStyles.Float, Invariant, out var number) ? number
        : throw Mismatch("a number");

    public decimal AsDecimal() =>
        IsInteger ? Bits
        : Kind == Kind.Real ? decimal.Parse(Real.ToString(Invariant), NumberStyles.Float, Invariant)
        : TryReadShortDecimal(out var number) ? number
        : decimal.TryParse(Bytes, NumberStyles.Float, Invariant, out number) ? number
        : throw Mismatch("a number");

    public string AsString() => Kind switch
    {
        Kind.Integer or Kind.Boolean => Bits.ToString(Invariant),
        Kind.Real => Real.ToString(double.IsInteger(Real) && Math.Abs(Real) < 1e15 ? "0.0" : "R", Invariant),
        Kind.MalformedText => throw new InvalidCastException("The stored text is not UTF-8. Read it as byte[]."),
        Kind.Blob => ValueEncoder.StrictUtf8.GetString(Bytes),
        Kind.Null or Kind.None => throw Mismatch("text"),
        _ => Encoding.UTF8.GetString(Bytes),
    };

    /// <summary>EF Core counts on NUL for empty text.</summary>
    public char AsChar() => IsInteger ? checked((char)Bits) : AsString() is { Length: <= 1 } text ? text.FirstOrDefault() : throw Mismatch("one character");

    public ReadOnlySpan<byte> AsBytes() =>
        IsInteger || IsNull || Kind == Kind.Real ? Encoding.UTF8.GetBytes(AsString()) : Bytes;

    public Guid AsGuid() => Kind == Kind.Blob && Bytes.Length == 16 ? new(Bytes) : Guid.Parse(AsString());

    /// <summary>A number is a Julian day. A time with an offset is given in UTC.</summary>
    public DateTime AsDateTime() => IsInteger || Kind == Kind.Real
        ? DateTime.MinValue.AddTicks((long)Math.Round((AsDouble() - JulianDayOfFirstDate) * TimeSpan.MillisecondsPerDay) * TimeSpan.TicksPerMillisecond)
        : DateTime.Parse(AsString(), Invariant, DateTimeStyles.AdjustToUniversal);

    /// <summary>A time without an offset counts as UTC.</summary>
    public DateTimeOffset AsInstant() =>
        IsInteger || Kind == Kind.Real ? new(AsDateTime(), TimeSpan.Zero)
        : Bytes.Length == 33 && Utf8Parser.TryParse(Bytes, out DateTimeOffset instant, out _, 'O') ? instant
        : DateTimeOffset.Parse(AsString(), Invariant, DateTimeStyles.AssumeUniversal);

    public DateOnly AsDate() => IsInteger || Kind == Kind.Real ? DateOnly.FromDateTime(AsDateTime()) : DateOnly.Parse(AsString(), Invariant);

    /// <summary>A number counts days.</summary>
    public TimeSpan AsTimeSpan() => IsInteger || Kind == Kind.Real ? TimeSpan.FromDays(AsDouble()) : TimeSpan.Parse(AsString(), Invariant);

    /// <summary>The compiler keeps only the one branch for a value type, and boxes nothing.</summary>
    public T As<T>() =>
        typeof(T) == typeof(long) ? (T)(object)AsInt64()
        : typeof(T) == typeof(int) ? (T)(object)checked((int)AsInt64())
        : typeof(T) == typeof(double) ? (T)(object)AsDouble()
        : typeof(T) == typeof(decimal) ? (T)(object)AsDecimal()
        : typeof(T) == typeof(DateTimeOffset) ? (T)(object)AsInstant()
        : (T)As(typeof(T))!;

    /// <summary>NULL is null for a nullable value type, and fails for any other but <c>object</c>.</summary>
    public object? As(Type type)
    {
        if (Nullable.GetUnderlyingType(type) is { } underlying)
        {
            return IsNull ? null : As(underlying);
        }
        if (type.IsEnum)
        {
            return IsInteger ? Enum.ToObject(type, Bits) : Enum.Parse(type, AsString());
        }
        return Type.GetTypeCode(type) switch
        {
            TypeCode.String => AsString(),
            TypeCode.Boolean => AsBoolean(),
            TypeCode.Char => AsChar(),
            >= TypeCode.SByte and <= TypeCode.UInt64 => Convert.ChangeType(AsInt64(), type, Invariant),
            TypeCode.Single => (float)AsDouble(),
            TypeCode.Double => AsDouble(),
            TypeCode.Decimal => AsDecimal(),
            TypeCode.DateTime => AsDateTime(),
            _ when type == typeof(byte[]) => AsBytes().ToArray(),
            _ when type == typeof(Guid) => AsGuid(),
            _ when type == typeof(DateTimeOffset) => AsInstant(),
            _ when type == typeof(DateOnly) => AsDate(),
            _ when type == typeof(TimeOnly) => TimeOnly.Parse(AsString(), Invariant),
            _ when type == typeof(TimeSpan) => AsTimeSpan(),
            _ when type == typeof(Stream) => new MemoryStream(AsBytes().ToArray(), writable: false),
            _ when type == typeof(TextReader) => new StringReader(AsString()),
            _ => AsObject(),
        };
    }

    /// <summary>The commonest form, such as -123.45. The runtime's parser is much slower.</summary>
    private bool TryReadShortDecimal(out decimal number)
    {
        var negative = Bytes is [(byte)'-', ..];
        var text = Bytes[(negative ? 1 : 0)..];
        var (digits, point) = (0UL, -1);
        number = 0;
        for (var i = 0; i < text.Length; ++i)
        {
            if (char.IsAsciiDigit((char)text[i]))
            {
                digits = (digits * 10) + text[i] - '0';
            }
            else if (text[i] == '.' && point < 0 && i > 0)
            {
                point = i;
            }
            else
            {
                return false;
            }
        }
        if (text.Length is 0 or > 19)
        {
            return false;
        }
        number = new((int)digits, (int)(digits >> 32), 0, negative, (byte)(point < 0 ? 0 : text.Length - point - 1));
        return true;
    }

    private Exception Mismatch(string wanted) => IsNull
        ? new InvalidOperationException($"The data is NULL, and not {wanted}. Check IsDBNull first.")
        : new InvalidCastException($"The value of the kind {Kind} is not {wanted}.");
}
