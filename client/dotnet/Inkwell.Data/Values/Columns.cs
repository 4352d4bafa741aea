using Inkwell.V1;

namespace Inkwell.Data.Values;

internal static class Columns
{
    /// <summary>An exact match wins over one in another letter case. -1 if there is neither.</summary>
    public static int IndexOf(IReadOnlyList<Column> columns, string name)
    {
        var loose = -1;
        for (var i = 0; i < columns.Count; ++i)
        {
            if (columns[i].Name == name)
            {
                return i;
            }
            if (loose < 0 && string.Equals(columns[i].Name, name, StringComparison.OrdinalIgnoreCase))
            {
                loose = i;
            }
        }
        return loose;
    }

    public static int OrdinalOf(IReadOnlyList<Column> columns, string name) =>
        IndexOf(columns, name) is >= 0 and var index
            ? index
            : throw new ArgumentOutOfRangeException(nameof(name), name, "The result has no such column.");

    /// <summary>The type of a column's values by its declaration alone, by SQLite's rules of affinity.</summary>
    public static Type DeclaredTypeOf(Column column)
    {
        bool Has(string part) => column.DeclaredType.Contains(part, StringComparison.OrdinalIgnoreCase);
        return column.Kind switch
        {
            ScalarKind.Decimal => typeof(decimal),
            ScalarKind.Instant => typeof(DateTimeOffset),
            ScalarKind.Date => typeof(DateOnly),
            _ when Has("INT") => typeof(long),
            _ when Has("CHAR") || Has("CLOB") || Has("TEXT") => typeof(string),
            _ when Has("BLOB") => typeof(byte[]),
            _ when Has("REAL") || Has("FLOA") || Has("DOUB") => typeof(double),
            _ => typeof(object),
        };
    }

    public static string Quote(string identifier) => $"\"{identifier.Replace("\"", "\"\"", StringComparison.Ordinal)}\"";
}
