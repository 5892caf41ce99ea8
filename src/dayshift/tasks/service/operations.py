"""The operations, by name."""

from dayshift.tasks.service.compliance import COMPLIANCE
from dayshift.tasks.service.maintenance import MAINTENANCE
from dayshift.tasks.service.returns import RETURNS

OPERATIONS = {operation.name: operation for operation in (MAINTENANCE, RETURNS, COMPLIANCE)}
