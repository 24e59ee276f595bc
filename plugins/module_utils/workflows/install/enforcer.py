"""A compiled policy's way through the gate."""

from __future__ import annotations

from ...cluster.api import StatusError
from ...core.data import Object, dig
from ...policy.compile.output import RULES_ANNOTATION
from ...policy.compile.webhook import is_as_installed, keeping_webhook_fields
from ...policy.schema import KIND
from ..gate.change import Change


class Enforcer(Change):
    is_enforcer = True

    @property
    def outgoing(self) -> Object:
        body = self.manifest.body
        return keeping_webhook_fields(body, self.live) if self.live and self.identity.kind == KIND else body

    @property
    def takes_over(self) -> bool:
        """The rules are one atomic list, so the webhook comes to own all of it by writing a token."""
        return self.identity.kind == KIND and self.live is not None and is_as_installed(self.live)

    def may_have_denied(self, error: StatusError) -> bool:
        if self.action not in ("update", "delete"):
            return False
        if self.identity.kind == KIND:
            return str(error).startswith("admission webhook") and "kinitiras" in str(error)
        return f"ValidatingAdmissionPolicy '{self.identity.name}'" in str(error)

    @property
    def denying_now(self) -> set[str]:
        """The demands of the rules for which the live object already denies requests."""
        if self.identity.kind.endswith("Binding") and "Deny" not in (dig(self.live, "spec", "validationActions") or ()):
            return set()
        return set((dig(self.live, "metadata", "annotations", RULES_ANNOTATION) or "").split())
