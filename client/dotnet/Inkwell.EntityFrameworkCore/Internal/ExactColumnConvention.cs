using Microsoft.EntityFrameworkCore;
using Microsoft.EntityFrameworkCore.Metadata;
using Microsoft.EntityFrameworkCore.Metadata.Builders;
using Microsoft.EntityFrameworkCore.Metadata.Conventions;
using Microsoft.EntityFrameworkCore.Metadata.Conventions.Infrastructure;

namespace Inkwell.EntityFrameworkCore.Internal;

/// <summary>Gives decimals and instants exact columns, so that keys, groups and indexes go by value.</summary>
internal sealed class ExactColumnConvention : IConventionSetPlugin, IModelFinalizingConvention
{
    public static string? CollationOf(Type? stored) => (stored is null ? null : Nullable.GetUnderlyingType(stored) ?? stored) switch
    {
        var type when type == typeof(decimal) => "exact_decimal",
        var type when type == typeof(DateTimeOffset) => "exact_instant",
        _ => null,
    };

    public ConventionSet ModifyConventions(ConventionSet conventionSet)
    {
        conventionSet.Add(this);
        return conventionSet;
    }

    public void ProcessModelFinalizing(IConventionModelBuilder modelBuilder, IConventionContext<IConventionModelBuilder> context)
    {
        foreach (var property in modelBuilder.Metadata.GetEntityTypes().SelectMany(PropertiesOf))
        {
            var stored = property.GetValueConverter()?.ProviderClrType ?? property.GetProviderClrType() ?? property.ClrType;
            var declared = (string?)property[RelationalAnnotationNames.ColumnType] ?? "TEXT";
            if (CollationOf(stored) is { } collation
                && declared.Equals("TEXT", StringComparison.OrdinalIgnoreCase)
                && (property.GetComputedColumnSql() is null || property.GetIsStored() == true))
            {
                property.Builder.UseCollation(collation);
            }
        }
    }

    private static IEnumerable<IConventionProperty> PropertiesOf(IConventionTypeBase type) => type.GetDeclaredProperties()
        .Concat(type.GetDeclaredComplexProperties().SelectMany(complex => PropertiesOf(complex.ComplexType)));
}
