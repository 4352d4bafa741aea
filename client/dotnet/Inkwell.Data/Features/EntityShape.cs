using System.Reflection;
using Inkwell.Data.Values;
using Inkwell.V1;

namespace Inkwell.Data;

/// <summary>The fields of an entity are its public properties that a constructor or a setter can fill.</summary>
internal sealed class EntityShape<T>
    where T : class
{
    private readonly ConstructorInfo _constructor;
    private readonly PropertyInfo[] _constructed;
    private readonly PropertyInfo[] _set;

    public EntityShape()
    {
        var properties = typeof(T).GetProperties(BindingFlags.Public | BindingFlags.Instance)
            .Where(property => property.CanRead && property.GetIndexParameters().Length == 0)
            .ToArray();
        PropertyInfo? Filled(ParameterInfo parameter) => properties.FirstOrDefault(property =>
            property.Name.Equals(parameter.Name, StringComparison.OrdinalIgnoreCase) && property.PropertyType == parameter.ParameterType);
        _constructor = typeof(T).GetConstructors()
            .Where(constructor => constructor.GetParameters().All(parameter => Filled(parameter) is not null))
            .MaxBy(constructor => constructor.GetParameters().Length)
            ?? throw new NotSupportedException($"{typeof(T)} needs a public constructor whose parameters are named after its properties.");
        _constructed = [.. _constructor.GetParameters().Select(parameter => Filled(parameter)!)];
        _set = [.. properties.Except(_constructed).Where(property => property.CanWrite)];
    }

    public IEnumerable<Contract> Contracts => _constructed.Concat(_set).Select(ContractOf);

    public Entity ToMessage(T value, long version)
    {
        var entity = new Entity { Version = version };
        foreach (var property in _constructed.Concat(_set))
        {
            var field = property.GetValue(value);
            entity.Fields[property.Name] = ValueEncoder.Encode(field is Enum member ? member.ToString() : field);
        }
        return entity;
    }

    public Stored<T> FromMessage(Entity entity)
    {
        object? Read(PropertyInfo property) =>
            Cell.Of(entity.Fields[property.Name]) is { IsNull: false } cell ? cell.As(property.PropertyType) : null;
        var value = (T)_constructor.Invoke(Array.ConvertAll(_constructed, Read));
        foreach (var property in _set)
        {
            property.SetValue(value, Read(property));
        }
        return new(value, entity.Version, entity.Token);
    }

    private static Contract ContractOf(PropertyInfo property)
    {
        var type = Nullable.GetUnderlyingType(property.PropertyType) ?? property.PropertyType;
        return new()
        {
            Name = property.Name,
            Nullable = new NullabilityInfoContext().Create(property).ReadState == NullabilityState.Nullable,
            EnumMembers = { type.IsEnum ? Enum.GetNames(type) : [] },
            Kind = type.IsEnum ? ScalarKind.Enum
                : type == typeof(bool) ? ScalarKind.Bool
                : type == typeof(int) ? ScalarKind.Int32
                : type == typeof(long) ? ScalarKind.Int64
                : type == typeof(decimal) ? ScalarKind.Decimal
                : type == typeof(string) ? ScalarKind.String
                : type == typeof(Guid) ? ScalarKind.Guid
                : type == typeof(DateOnly) ? ScalarKind.Date
                : type == typeof(DateTimeOffset) ? ScalarKind.Instant
                : type == typeof(byte[]) ? ScalarKind.Bytes
                : throw new NotSupportedException(
                    $"{typeof(T).Name}.{property.Name} is a {type.Name}. A field is a bool, int, long, decimal, string, Guid, "
                    + "DateOnly, DateTimeOffset, byte[] or enum."),
        };
    }
}
