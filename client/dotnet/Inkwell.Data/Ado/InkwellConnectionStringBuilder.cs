using System.Data.Common;
using System.Diagnostics.CodeAnalysis;
using System.Globalization;

namespace Inkwell.Data;

/// <summary>The settings of a connection string. Keywords ignore letter case and blanks.</summary>
[SuppressMessage("Design", "CA1010", Justification = "ADO.NET's base class is not generic.")]
public sealed class InkwellConnectionStringBuilder : DbConnectionStringBuilder
{
    private static readonly Dictionary<string, object> Defaults = new()
    {
        ["Address"] = "unix:inkwell.sock",
        ["Token"] = "",
        ["Tls"] = false,
        ["CA File"] = "",
        ["Certificate File"] = "",
        ["Key File"] = "",
        ["Default Timeout"] = 30,
        ["Wait For Daemon"] = true,
        ["Framed Socket"] = true,
        ["Busy Poll"] = true,
    };

    public InkwellConnectionStringBuilder(string? connectionString = null) => ConnectionString = connectionString;

    /// <summary><c>unix:PATH</c> or <c>HOST:PORT</c>.</summary>
    public string Address { get => (string)this["Address"]; set => this["Address"] = value; }

    public string Token { get => (string)this["Token"]; set => this["Token"] = value; }

    public bool Tls { get => (bool)this["Tls"]; set => this["Tls"] = value; }

    /// <summary>The authorities to trust in place of the system's, in PEM. It turns TLS on.</summary>
    public string CaFile { get => (string)this["CA File"]; set => this["CA File"] = value; }

    /// <summary>The client's certificate for mutual TLS, in PEM. It turns TLS on.</summary>
    public string CertificateFile { get => (string)this["Certificate File"]; set => this["Certificate File"] = value; }

    public string KeyFile { get => (string)this["Key File"]; set => this["Key File"] = value; }

    /// <summary>In seconds; 0 is no limit.</summary>
    public int DefaultTimeout { get => (int)this["Default Timeout"]; set => this["Default Timeout"] = value; }

    /// <summary>False: a call fails at once when there is no daemon, and does not wait until its timeout.</summary>
    public bool WaitForDaemon { get => (bool)this["Wait For Daemon"]; set => this["Wait For Daemon"] = value; }

    public bool FramedSocket { get => (bool)this["Framed Socket"]; set => this["Framed Socket"] = value; }

    /// <summary>Whether a thread looks for its reply for a moment before it sleeps.</summary>
    public bool BusyPoll { get => (bool)this["Busy Poll"]; set => this["Busy Poll"] = value; }

    [AllowNull]
    public override object this[string keyword]
    {
        get
        {
            var name = NameOf(keyword);
            return TryGetValue(name, out var value) ? Parse(name, value) : Defaults[name];
        }
        set => base[NameOf(keyword)] = value is null ? null : Parse(NameOf(keyword), value);
    }

    private static string NameOf(string keyword)
    {
        static string Plain(string text) => text.Replace(" ", "", StringComparison.Ordinal).ToUpperInvariant();
        return Defaults.Keys.FirstOrDefault(name => Plain(name) == Plain(keyword))
            ?? throw new ArgumentException(
                $"The connection string has the unknown keyword '{keyword}'. The keywords are: {string.Join(", ", Defaults.Keys)}.");
    }

    private static object Parse(string name, object value)
    {
        var text = Convert.ToString(value, CultureInfo.InvariantCulture) ?? "";
        return Defaults[name] switch
        {
            bool => bool.TryParse(text, out var flag) ? flag : throw new ArgumentException($"{name} is true or false, and not '{text}'."),
            int => int.TryParse(text, NumberStyles.None, CultureInfo.InvariantCulture, out var seconds)
                ? seconds
                : throw new ArgumentException($"{name} is a whole number of seconds, and not '{text}'."),
            _ => text,
        };
    }
}
