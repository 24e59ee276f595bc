"""Finds the options of ansible-playbook with which a playbook would succeed without having done its work."""

from __future__ import annotations

from collections.abc import Iterator

from ansible import context


def is_dry_listing() -> bool:
    return any(context.CLIARGS.get(option) for option in ("syntax", "listtasks", "listtags"))


def skips_untagged_tasks() -> bool:
    only, skipped = _option("tags"), _option("skip_tags")
    return bool((only and not only & {"all", "untagged"}) or skipped & {"all", "untagged"})


def ways_round_the_first_task() -> Iterator[str]:
    """In a playbook of the user's that imports ours, these may be meant for another play."""
    if not all(name.startswith("bulwark.k8s.") for name in _option("args")):
        return
    if context.CLIARGS.get("start_at_task"):
        yield "--start-at-task would skip checks. Run the playbook whole."
    if skips_untagged_tasks() and _option("skip_tags") & {"always", "tagged"}:
        yield "These tags would skip every task. Run the playbook without them."


def _option(name: str) -> set[str]:
    return set(context.CLIARGS.get(name) or ())
