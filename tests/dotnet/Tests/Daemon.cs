using System.Diagnostics;
using Inkwell.Data;

namespace Inkwell.Tests;

/// <summary>The real daemon of this checkout, on a file in a new directory.</summary>
public sealed class Daemon : IDisposable
{
    public static readonly string Repository = Path.GetFullPath("../../../..", AppContext.BaseDirectory);

    private readonly DirectoryInfo _directory = Directory.CreateTempSubdirectory("inkwell");
    private Process? _process;

    public Daemon() => Start();

    public string ConnectionString => $"Address=unix:{File("db.sock")}";

    public string File(string name) => Path.Join(_directory.FullName, name);

    /// <summary>Kills a running one first, and gives the line that says where it serves.</summary>
    public string Start(params string[] flags)
    {
        Kill();
        string[] listen = flags.Contains("--listen") ? [] : ["--listen", $"unix:{File("db.sock")}"];
        var start = new ProcessStartInfo(Program("server/inkwelld"), ["--database", File("db"), .. listen, .. flags]) { RedirectStandardError = true };
        _process = Process.Start(start)!;
        var log = "";
        while (_process.StandardError.ReadLine() is { } line)
        {
            if (line.Contains(" info serving ", StringComparison.Ordinal))
            {
                _ = _process.StandardError.BaseStream.CopyToAsync(Stream.Null);
                return line;
            }
            log += line;
        }
        throw new InvalidOperationException($"The daemon did not start: {log}");
    }

    public void Kill()
    {
        _process?.Kill();
        _process?.WaitForExit();
        _process?.Dispose();
        _process = null;
    }

    public void Freeze()
    {
        Run("/bin/sh", "-c", $"kill -STOP {_process!.Id}");
        SpinWait.SpinUntil(() => Directory.GetDirectories($"/proc/{_process.Id}/task").All(IsStopped));
    }

    public string Command(params string[] arguments) => Run(Program("client/inkwell"), arguments);

    public InkwellConnection Open(string settings = "")
    {
        var connection = new InkwellConnection($"{ConnectionString};{settings}");
        connection.Open();
        return connection;
    }

    public void Dispose()
    {
        Kill();
        _directory.Delete(recursive: true);
    }

    private static string Program(string name) => Path.Join(Repository, "bazel-bin", name);

    private static bool IsStopped(string thread)
    {
        try
        {
            return System.IO.File.ReadAllText($"{thread}/stat").Contains(") T ", StringComparison.Ordinal);
        }
        catch (IOException)
        {
            return true; // It has ended.
        }
    }

    private string Run(string program, params string[] arguments)
    {
        var start = new ProcessStartInfo(program, arguments) { RedirectStandardOutput = true, WorkingDirectory = _directory.FullName };
        using var process = Process.Start(start)!;
        var output = process.StandardOutput.ReadToEnd();
        process.WaitForExit();
        return process.ExitCode == 0 ? output : throw new InvalidOperationException($"{program} failed: {output}");
    }
}
