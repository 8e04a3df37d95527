from git_pmem.agents.setup import diagnose_hosts
from git_pmem.cli import options, output
from git_pmem.importers.outdated import reimport_advice
from git_pmem.operations.setup.doctor import Diagnosis, diagnose
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


@options.command("git pmem doctor")
@options.json_option
def run(as_json: bool) -> None:
    """Check the set-up, and say what mends each fault.

    Exits with 1 if something is broken.
    """
    workspace = Workspace()
    diagnoses = [*diagnose(workspace), *diagnose_hosts(workspace)]
    if advice := reimport_advice(Snapshot(workspace.project)):
        diagnoses.append(Diagnosis("import", advice))
    ok = not any(diagnosis.fix for diagnosis in diagnoses)
    if as_json:
        output.say_json({"ok": ok, "checks": [diagnosis.as_json() for diagnosis in diagnoses]})
    else:
        for diagnosis in diagnoses:
            _show(diagnosis)
    options.finish(0 if ok else 1)


def _show(diagnosis: Diagnosis) -> None:
    line = f"{diagnosis.subject}: {diagnosis.message}"
    if diagnosis.fix:
        output.say(f"broken {line}", "red")
        output.say(f"       fix: {diagnosis.fix}")
    elif diagnosis.is_warning:
        output.say(f"note   {line}", "yellow")
    else:
        output.say(f"ok     {line}")
