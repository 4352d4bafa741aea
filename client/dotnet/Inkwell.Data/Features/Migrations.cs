using Inkwell.Data.Transport;
using Inkwell.V1;
using Service = Inkwell.V1.SchemaService.SchemaServiceClient;

namespace Inkwell.Data;

/// <summary>
/// A module's plan is its migrations from version 1 on, and each of those is a list of single
/// statements. A migration that has been applied can never change.
/// </summary>
public sealed class Migrations
{
    private readonly Daemon _daemon;

    internal Migrations(Daemon daemon) => _daemon = daemon;

    /// <summary>Runs every pending version in one transaction, or none. It has no time limit.</summary>
    public Task<ApplyMigrationsResponse> ApplyAsync(
        string module, IEnumerable<IEnumerable<string>> plan, bool dryRun = false, CancellationToken cancellationToken = default)
    {
        var request = new ApplyMigrationsRequest { Module = module, Migrations = { Numbered(plan) }, DryRun = dryRun };
        return _daemon.UnaryAsync(
            (channel, options) => new Service(channel).ApplyMigrationsAsync(request, options),
            Effect.Write,
            cancellationToken,
            unlimited: true);
    }

    /// <summary>Records the pending versions without running them, if the schema is already what they would make.</summary>
    public Task<BaselineMigrationsResponse> BaselineAsync(
        string module, IEnumerable<IEnumerable<string>> plan, bool dryRun = false, CancellationToken cancellationToken = default)
    {
        var request = new BaselineMigrationsRequest { Module = module, Migrations = { Numbered(plan) }, DryRun = dryRun };
        return _daemon.UnaryAsync(
            (channel, options) => new Service(channel).BaselineMigrationsAsync(request, options),
            Effect.Write,
            cancellationToken,
            unlimited: true);
    }

    /// <summary>Without a module, those of every module.</summary>
    public async Task<IReadOnlyList<AppliedMigration>> ListAsync(string module = "", CancellationToken cancellationToken = default) =>
        (await _daemon.UnaryAsync(
            (channel, options) => new Service(channel).ListMigrationsAsync(new() { Module = module }, options),
            Effect.Read,
            cancellationToken).ConfigureAwait(false)).Migrations;

    private static IEnumerable<Migration> Numbered(IEnumerable<IEnumerable<string>> plan) =>
        plan.Select((statements, index) => new Migration { Version = index + 1, Statements = { statements } });
}
