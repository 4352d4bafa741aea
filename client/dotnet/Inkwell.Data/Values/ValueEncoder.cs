using System.Globalization;
using System.Text;
using Google.Protobuf;
using Google.Protobuf.WellKnownTypes;
using Value = Inkwell.V1.Value;

namespace Inkwell.Data.Values;

/// <summary>From .NET's values to the daemon's. docs/guides/dotnet.md has the table.</summary>
internal static class ValueEncoder
{
    /// <summary>Throws for half of a surrogate pair, which the usual encoding would replace.</summary>
    public static readonly UTF8Encoding StrictUtf8 = new(encoderShouldEmitUTF8Identifier: false, throwOnInvalidBytes: true);

    private static CultureInfo Invariant => CultureInfo.InvariantCulture;

    public static Value Encode(object? value) => value switch
    {
        null or DBNull => new() { Null = NullValue.NullValue },
        long number => new() { Integer = number },
        int number => new() { Integer = number },
        string text => new() { Text = WellFormed(text) },
        double number => new() { Real = number },
        float number => new() { Real = number },
        decimal number => new() { Decimal = number.ToString(Invariant) },
        bool flag => new() { Boolean = flag },
        byte[] bytes => new() { Blob = UnsafeByteOperations.UnsafeWrap(bytes) },
        ReadOnlyMemory<byte> bytes => new() { Blob = UnsafeByteOperations.UnsafeWrap(bytes) },
        Memory<byte> bytes => new() { Blob = UnsafeByteOperations.UnsafeWrap(bytes) },
        Guid guid => new() { Guid = TextOf(guid) },
        DateTimeOffset instant => new() { Instant = instant.ToString("O", Invariant) },
        DateOnly date => new() { Date = date.ToString("O", Invariant) },
        DateTime time => new() { Text = time.ToString("yyyy-MM-dd HH:mm:ss.FFFFFFF", Invariant) },
        TimeOnly time => new() { Text = time.ToString(time.Ticks % TimeSpan.TicksPerSecond == 0 ? "HH:mm:ss" : "O", Invariant) },
        TimeSpan span => new() { Text = span.ToString("c", Invariant) },
        char letter => new() { Text = WellFormed(letter.ToString()) },
        byte or sbyte or short or ushort or uint or ulong or System.Enum => new() { Integer = Convert.ToInt64(value, Invariant) },
        Value encoded => encoded,
        _ => throw new InvalidOperationException($"Inkwell cannot store a value of the type {value.GetType()}."),
    };

    public static string TextOf(Guid guid) => guid.ToString().ToUpperInvariant();

    public static string WellFormed(string text)
    {
        if (text.AsSpan().ContainsAnyInRange('\uD800', '\uDFFF'))
        {
            StrictUtf8.GetByteCount(text);
        }
        return text;
    }
}
