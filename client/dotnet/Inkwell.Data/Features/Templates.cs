using Inkwell.Data.Transport;
using Inkwell.V1;
using Service = Inkwell.V1.DatabaseService.DatabaseServiceClient;

namespace Inkwell.Data;

/// <summary>Statements that are stored in the database under a name. <see cref="Request.Template"/> runs one.</summary>
public sealed class Templates
{
    private readonly Daemon _daemon;

    internal Templates(Daemon daemon) => _daemon = daemon;

    /// <summary>Registering the same definition again succeeds. Another one under the same name fails.</summary>
    public Task RegisterAsync(string name, string sql, CancellationToken cancellationToken = default) =>
        RegisterAsync(new Template { Name = name, Sql = sql }, cancellationToken);

    public Task RegisterAsync(Template definition, CancellationToken cancellationToken = default) => _daemon.UnaryAsync(
        (channel, options) => new Service(channel).RegisterTemplateAsync(new() { Definition = definition }, options),
        Effect.RepeatableWrite,
        cancellationToken);

    public async Task<IReadOnlyList<Template>> ListAsync(CancellationToken cancellationToken = default) => (await _daemon.UnaryAsync(
        (channel, options) => new Service(channel).ListTemplatesAsync(new(), options),
        Effect.Read,
        cancellationToken).ConfigureAwait(false)).Templates;

    public Task DeleteAsync(string name, CancellationToken cancellationToken = default) => _daemon.UnaryAsync(
        (channel, options) => new Service(channel).DeleteTemplateAsync(new() { Name = name }, options),
        Effect.Write,
        cancellationToken);
}
