using System.Collections;
using System.Data.Common;
using Inkwell.Data.Values;
using Inkwell.V1;

namespace Inkwell.Data;

public sealed class InkwellParameterCollection : DbParameterCollection, IReadOnlyList<InkwellParameter>
{
    private readonly List<InkwellParameter> _parameters = [];

    public override int Count => _parameters.Count;

    public override object SyncRoot => _parameters;

    public new InkwellParameter this[int index] { get => _parameters[index]; set => _parameters[index] = value; }

    public new InkwellParameter this[string parameterName]
    {
        get => _parameters[Find(parameterName)];
        set => _parameters[Find(parameterName)] = value;
    }

    public InkwellParameter Add(InkwellParameter value)
    {
        _parameters.Add(value);
        return value;
    }

    public InkwellParameter AddWithValue(string? parameterName, object? value) => Add(new InkwellParameter(parameterName, value));

    public override int Add(object value)
    {
        _parameters.Add((InkwellParameter)value);
        return Count - 1;
    }

    public override void AddRange(Array values) => _parameters.AddRange(values.Cast<InkwellParameter>());

    public override void Clear() => _parameters.Clear();

    public override bool Contains(object value) => IndexOf(value) >= 0;

    public override bool Contains(string value) => IndexOf(value) >= 0;

    public override void CopyTo(Array array, int index) => ((ICollection)_parameters).CopyTo(array, index);

    public override IEnumerator GetEnumerator() => _parameters.GetEnumerator();

    IEnumerator<InkwellParameter> IEnumerable<InkwellParameter>.GetEnumerator() => _parameters.GetEnumerator();

    public override int IndexOf(object value) => value is InkwellParameter parameter ? _parameters.IndexOf(parameter) : -1;

    public override int IndexOf(string parameterName) => _parameters.FindIndex(parameter => parameter.ParameterName == parameterName);

    public override void Insert(int index, object value) => _parameters.Insert(index, (InkwellParameter)value);

    public override void Remove(object value) => _parameters.Remove((InkwellParameter)value);

    public override void RemoveAt(int index) => _parameters.RemoveAt(index);

    public override void RemoveAt(string parameterName) => _parameters.RemoveAt(Find(parameterName));

    internal Statement Bind(string sql)
    {
        var statement = new Statement { Sql = ValueEncoder.WellFormed(sql), PackRows = true };
        foreach (var parameter in _parameters)
        {
            var value = ValueEncoder.Encode(parameter.Value ?? throw new InvalidOperationException(
                $"The parameter '{parameter.ParameterName}' has no value. For NULL, use DBNull.Value."));
            if (parameter.ParameterName.Length == 0)
            {
                statement.Args.Add(value);
            }
            else
            {
                statement.Bindings.Add(new Binding { Name = parameter.ParameterName, Value = value });
            }
        }
        return statement;
    }

    protected override DbParameter GetParameter(int index) => this[index];

    protected override DbParameter GetParameter(string parameterName) => this[parameterName];

    protected override void SetParameter(int index, DbParameter value) => this[index] = (InkwellParameter)value;

    protected override void SetParameter(string parameterName, DbParameter value) => this[parameterName] = (InkwellParameter)value;

    private int Find(string parameterName) => IndexOf(parameterName) is >= 0 and var index
        ? index
        : throw new ArgumentOutOfRangeException(nameof(parameterName), parameterName, "There is no such parameter.");
}
