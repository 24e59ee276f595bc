"""One run of a command, and what its steps share. Each thing is read, or connected to, once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Generic, TypeVar

from ..apply.annotations import PACK, annotation
from ..apply.change import Change
from ..apply.context_namespace import refuse_ambiguous
from ..apply.releases.rendering import LiveCharts, Purpose
from ..apply.releases.unread import Unread
from ..apply.review.approval import Approval
from ..base.data import Object
from ..base.errors import InputError
from ..base.objects import Manifest, Provider
from ..base.options import named
from ..base.outcome import Outcome, joined
from ..cluster.api import Api
from ..cluster.connection import Connection
from ..cluster.discovery import Discovery
from ..kube.schemas.built_in import parse_version
from ..manifests.gitops.coverage import Coverage
from ..manifests.gitops.kinds import pointers_among
from ..manifests.helm.offline import OfflineCharts
from ..manifests.sources import Sources
from ..manifests.variables import Variables
from ..policy.engines.cue import Cue
from ..policy.engines.web import Web
from ..policy.loader import NO_POLICY, load_policies
from ..policy.model import Policy
from ..policy.policy_files import read_policies
from ..policy.request import Engines
from ..waivers.register import Waivers, refuse_ambiguous_waivers
from ..waivers.waiver import Waiver, read_waivers
from .caller import Caller
from .input_options import InputOptions

_Options_co = TypeVar("_Options_co", bound=InputOptions, covariant=True)


class Run(Generic[_Options_co]):
    def __init__(
        self, options: _Options_co, caller: Caller, *, may_be_empty: bool = False, purpose: Purpose = "compare"
    ) -> None:
        """`purpose` is what the objects are rendered for, if that is for a cluster."""
        self._purpose = purpose
        self.unread = Unread()
        self.approval: Approval | None = None
        self.options, self.caller = options, caller
        self.outcome = caller.so_far
        self._manifests: list[Manifest] | None = None
        self.empty_folders: list[str] | None = [] if may_be_empty else None
        """If one `may_be_empty`, a folder that has no manifests is told of here, and is no error."""
        self.policy_providers: dict[str, Provider] = {}
        """By the name of each policy, binding and param."""
        self.policy_documents: list[Manifest] = []
        """Those from which `policies` were loaded."""

    def add(self, step: Outcome) -> None:
        """From now on it is part of the outcome, however the run ends."""
        self.outcome = self.caller.so_far = joined(self.outcome, step)

    def record(self, unfinished: Outcome) -> None:
        """Keep what a step may have written, until the step is added."""
        self.caller.checkpoint(joined(self.outcome, unfinished))

    @cached_property
    def connection(self) -> Connection:
        return self.caller.connect()

    @cached_property
    def api(self) -> Api:
        return Api(self.connection)

    @cached_property
    def discovery(self) -> Discovery:
        return Discovery(self.api)

    @cached_property
    def engines(self) -> Engines:
        options = self.options
        fetch = Web(options.http_allow, options.http_timeout).fetch
        minor = parse_version(options.kubernetes_version)
        return Engines(Cue(options.cue_timeout), fetch, minor, options.program_timeout)

    @cached_property
    def policies(self) -> list[Policy]:
        """There may be none."""
        manifests = read_policies(self._sources(self.options.policies, self.options.policy_paths, named("policies")))
        policies = load_policies(map(self._noted, manifests), self.engines.cue, required=False, root=self.options.root)
        refuse_ambiguous_waivers(self.all_waivers, (policy.name for policy in policies))
        return policies

    def required_policies(self, alternative: str = "") -> list[Policy]:
        if not self.policies:
            raise InputError(f"{NO_POLICY}; set {named('policy_paths')} or {named('packs', 'policies')}{alternative}")
        return self.policies

    @cached_property
    def all_waivers(self) -> list[Waiver]:
        return read_waivers(self.options.waivers, self.options.waiver_paths, self.options.root)

    def waivers(self, *checks: str, report_unused: bool = True) -> Waivers:
        """`checks` are those that the step makes: a waiver for any other is not unused just because it is idle."""
        return Waivers(self.all_waivers, checks, report_unused=report_unused)

    @cached_property
    def references(self) -> list[Manifest]:
        """What a check has in place of a cluster. They may come from several overlays."""
        sources = self._sources(self.options.references, self.options.reference_paths, named("references"))
        return list(sources.read(writing=False))

    def refuse_ambiguous_namespaces(self, changes: Sequence[Change]) -> None:
        if not self.options.namespace:
            refuse_ambiguous(changes, self.options.charts, self.discovery, self.connection.context_namespace)

    def manifests(self, *, live: bool) -> list[Manifest]:
        """The user's own objects.

        If they are `live`, they are what the cluster should hold: charts are rendered for it, and a folder of several
        overlays is refused. Otherwise they are only checked.
        """
        if self._manifests is None:
            self._manifests = list(self.stream_manifests(live=live))
        return self._manifests

    def stream_manifests(self, *, live: bool) -> Iterable[Manifest]:
        """For the last step that needs them, which can then let them go one by one."""
        if self._manifests is not None:
            return self._manifests
        if live:
            charts = LiveCharts(lambda: self.discovery, self._purpose, self.unread)
            return replace(self.sources, renderer=charts).read(writing=True)
        return self.sources.read(writing=False)

    @cached_property
    def sources(self) -> Sources:
        """Of the user's own objects, with no cluster."""
        options = self.options
        return replace(
            self._sources(options.resources, options.resource_paths, named("resources")),
            charts=options.charts,
            templates=options.templates,
            exclude=options.exclude,
            namespace=options.default_namespace,
            empty=self.empty_folders,
            renderer=OfflineCharts(options.kubernetes_version, lambda: self.references),
            variables=Variables.given(options.substitute, may_be_unknown=False),
        )

    def count_pointers(self, manifests: Iterable[Manifest]) -> None:
        """They are objects like any other here, so the outcome says that what they deploy was not seen."""
        self.add(Coverage(not_followed=len(pointers_among(manifests))).outcome())

    def read(self, inline: Sequence[Object], paths: Sequence[str], option: str) -> Iterator[Manifest]:
        """For any other pair of options. Messages call the inline objects `option`."""
        return self._sources(inline, paths, option).read(writing=True)

    def _sources(self, inline: Sequence[Object], paths: Sequence[str], option: str) -> Sources:
        return Sources(inline, paths, root=self.options.root, option=option, seconds=self.options.render_timeout)

    def _noted(self, policy: Manifest) -> Manifest:
        self.policy_documents.append(policy)
        pack = annotation(policy.body, PACK)
        self.policy_providers[policy.identity.name] = Provider(f"pack {pack}") if pack else policy.provider
        return policy
