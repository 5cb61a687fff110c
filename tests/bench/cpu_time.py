"""The clock that the benchmarks share."""

import resource
import subprocess


def cpu_seconds(command: list[str], status: int = 0, timeout: float | None = None) -> float:
    """Of one run of a whole process. Raises CalledProcessError unless it exits with `status`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, check=False, stdout=subprocess.DEVNULL, timeout=timeout)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != status:
        raise subprocess.CalledProcessError(done.returncode, command)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
