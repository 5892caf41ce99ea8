"""Compliance renewals: from a licence that is running out to a filing that the regulator accepts."""

from dayshift.tasks.service.compliance.reference import next_move
from dayshift.tasks.service.compliance.rules import Application
from dayshift.tasks.service.compliance.world import TYPES, tools
from dayshift.tasks.service.operation import Operation

COMPLIANCE = Operation(
    name="compliance",
    own_types=TYPES,
    tools=tools,
    file=Application,
    next_move=next_move,
    effects=("submit_filing", "surrender_licence"),
    own_topics=("certificate",),
    milestones=("filed",),
    outcomes=("renewed", "surrendered"),
    own_grounds=("no_evidence", "failed_inspection", "no_decision"),
)
