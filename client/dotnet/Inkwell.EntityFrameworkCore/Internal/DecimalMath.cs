using System.Reflection;
using Microsoft.EntityFrameworkCore;
using Microsoft.EntityFrameworkCore.Diagnostics;
using Microsoft.EntityFrameworkCore.Query;
using Microsoft.EntityFrameworkCore.Query.SqlExpressions;

namespace Inkwell.EntityFrameworkCore.Internal;

/// <summary>Translates the methods of <see cref="Math"/> on decimals, with .NET's rounding.</summary>
internal sealed class DecimalMath(ISqlExpressionFactory sql) : IMethodCallTranslatorPlugin, IMethodCallTranslator
{
    public IEnumerable<IMethodCallTranslator> Translators => [this];

    public SqlExpression? Translate(
        SqlExpression? instance, MethodInfo method, IReadOnlyList<SqlExpression> arguments, IDiagnosticsLogger<DbLoggerCategory.Query> logger)
    {
        if ((method.DeclaringType != typeof(Math) && method.DeclaringType != typeof(decimal)) || method.ReturnType != typeof(decimal))
        {
            return null;
        }
        SqlExpression Call(string name, params SqlExpression[] all) =>
            sql.Function(name, all, nullable: true, all.Select(_ => true), typeof(decimal), arguments[0].TypeMapping);
        SqlExpression Round(string mode, SqlExpression? digits = null) => Call("decimal_round", arguments[0], digits ?? sql.Constant(0), sql.Constant(mode));
        return (method.Name, arguments) switch
        {
            (nameof(Math.Abs), [var x]) => Call("decimal_abs", x),
            (nameof(Math.Floor), [_]) => Round("floor"),
            (nameof(Math.Ceiling), [_]) => Round("ceiling"),
            (nameof(Math.Truncate), [_]) => Round("down"),
            (nameof(Math.Round), [_]) => Round("half_even"),
            (nameof(Math.Round), [_, var digits]) when digits.Type == typeof(int) => Round("half_even", digits),
            _ => null,
        };
    }
}
