"""How much more memory this process may take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

# For each version of control groups: the files of the limit and the use, and the names in
# memory.stat of the file cache, which counts as used but is given back on demand.
_GROUP_FILES = {
    "cgroup2": ("memory.max", "memory.current", ("active_file", "inactive_file")),
    "cgroup": (
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}


def available_memory() -> int:
    """The least that the machine, `ulimit -v` and the control groups leave."""
    import psutil

    rooms = [int(psutil.virtual_memory().available), *rooms_in_groups(Path("/proc/self"))]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            rooms.append(limit - process.memory_info().vms)
    return max(min(rooms), 0)


def rooms_in_groups(process: Path) -> Iterator[int]:
    """What is left under each limit: a container's, a job's, a user's. `process` is in /proc."""
    for version, folder in _groups(process):
        limit_file, use_file, cache = _GROUP_FILES[version]
        # A group need not have a limit, and "max" is no number.
        with suppress(OSError, ValueError):
            limit, used = (int((folder / name).read_text()) for name in (limit_file, use_file))
            stat = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
            # Version 1 also tells the limit of groups above those that a container can see.
            limit = min(limit, int(stat.get("hierarchical_memory_limit", limit)))
            yield limit - used + sum(int(stat.get(name, 0)) for name in cache)


def _groups(process: Path) -> Iterator[tuple[str, Path]]:
    """The folders of the process's own group and of all above it."""
    try:
        memberships = (process / "cgroup").read_text(errors="replace").splitlines()
        mounts = (process / "mountinfo").read_text(errors="replace").splitlines()
    except OSError:
        return
    own = {
        "cgroup" if controllers else "cgroup2": PurePosixPath(group)
        for _, controllers, group in (line.split(":", 2) for line in memberships)
        if not controllers or "memory" in controllers.split(",")
    }
    for _, _, _, root, mounted_at, *_, version, _, _ in (line.split(" ") for line in mounts):
        if group := own.get(version):
            below = group.relative_to(root) if group.is_relative_to(root) else PurePosixPath()
            yield from ((version, Path(mounted_at, each)) for each in (below, *below.parents))
