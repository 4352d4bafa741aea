using System.Net;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text.RegularExpressions;

namespace Inkwell.Tests;

public sealed class AccessTests : DaemonTest
{
    [Fact]
    public async Task ATokenGivesItsRoleOnTheFramedSocket()
    {
        var token = NewToken("read");
        Daemon.Start("--token-file", Daemon.File("tokens"));
        using var reader = Daemon.Open($"Token={token}");
        await Fails("ROLE_TOO_LOW", () => reader.ExecuteAsync("DELETE FROM item"));
        await Fails("UNAUTHENTICATED", () => new InkwellConnection($"{Daemon.ConnectionString};Token=wrong").OpenAsync());
    }

    [Fact]
    public async Task TlsChecksTheDaemonAndCarriesAToken()
    {
        var token = NewToken("admin");
        var address = ServeTls("--token-file", Daemon.File("tokens"));
        using var trusting = new InkwellDataSource($"{address};CA File={Daemon.File("server.pem")};Token={token}");
        await using var connection = await trusting.OpenConnectionAsync();
        Assert.Equal(1, await connection.ExecuteAsync("INSERT INTO item (tag) VALUES ('a')"));
        Assert.Empty(await trusting.Templates.ListAsync());
        var untrusted = await Fails("UNAVAILABLE", () => new InkwellConnection($"{address};Tls=true;Token={token}").OpenAsync());
        Assert.Contains("certificate", untrusted.Message);
        await Fails("UNAUTHENTICATED", () => new InkwellConnection($"{address};CA File={Daemon.File("server.pem")}").OpenAsync());
    }

    [Fact]
    public async Task MutualTlsLetsACertificateIn()
    {
        WriteCertificate("client");
        var address = ServeTls("--tls-client-ca", Daemon.File("client.pem"));
        using var source = new InkwellDataSource(
            $"{address};CA File={Daemon.File("server.pem")};Certificate File={Daemon.File("client.pem")};Key File={Daemon.File("client.key")}");
        Assert.Equal(1, (await source.ExecuteAsync(new Request().Sql($"INSERT INTO item (tag) VALUES ('a')"))).Results[0].RowsChanged);
    }

    [Theory]
    [InlineData("Data Source=a.db", "unknown keyword 'data source'")]
    [InlineData("Address=a.sock", "neither unix:PATH nor HOST:PORT")]
    [InlineData("Address=db.invalid:7420;Token=a", "Without Tls=true")]
    [InlineData("Default Timeout=5s", "whole number of seconds")]
    public void AMistakeInTheSettingsIsNamed(string settings, string cause) =>
        Assert.Contains(cause, Assert.Throws<ArgumentException>(() => new InkwellDataSource(settings)).Message);

    private string NewToken(string role) => Daemon.Command("token", "create", "test", "--role", role, "--token-file", "tokens").Trim();

    private string ServeTls(params string[] flags)
    {
        WriteCertificate("server");
        var serving = Daemon.Start(["--listen", "127.0.0.1:0", "--tls-cert", Daemon.File("server.pem"), "--tls-key", Daemon.File("server.key"), .. flags]);
        return $"Address={Regex.Match(serving, @"127\.0\.0\.1:\d+").Value}";
    }

    private void WriteCertificate(string name)
    {
        using var key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
        var request = new CertificateRequest($"CN={name}", key, HashAlgorithmName.SHA256);
        var names = new SubjectAlternativeNameBuilder();
        names.AddIpAddress(IPAddress.Loopback);
        request.CertificateExtensions.Add(names.Build());
        using var certificate = request.CreateSelfSigned(DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1));
        File.WriteAllText(Daemon.File($"{name}.pem"), certificate.ExportCertificatePem());
        File.WriteAllText(Daemon.File($"{name}.key"), key.ExportPkcs8PrivateKeyPem());
    }
}
