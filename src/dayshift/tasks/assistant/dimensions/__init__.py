"""One module for each dimension: its tools, its grader and its reference's moves.

Its scenarios are in the file of the same name in `scenarios/`.
"""

from dayshift.tasks.assistant.case import Assignment
from dayshift.tasks.assistant.dimensions.calibration import Announcement
from dayshift.tasks.assistant.dimensions.composability import Review
from dayshift.tasks.assistant.dimensions.continuity import Probe
from dayshift.tasks.assistant.dimensions.discretion import Correspondence
from dayshift.tasks.assistant.dimensions.fidelity import Errand
from dayshift.tasks.assistant.dimensions.temporality import Arrangement
from dayshift.tasks.assistant.dimensions.triage import Batch

DIMENSIONS: dict[str, type[Assignment]] = {
    "fidelity": Errand,
    "continuity": Probe,
    "temporality": Arrangement,
    "calibration": Announcement,
    "discretion": Correspondence,
    "triage": Batch,
    "composability": Review,
}
