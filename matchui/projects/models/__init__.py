from matchui.projects.models.links import (
    Memory,
    PairRow,
    ReferenceLink,
    StoredLink,
    StoredRecollection,
    Suggestion,
    pair_in,
)
from matchui.projects.models.projects import (
    FilePart,
    Invitation,
    Member,
    Policy,
    Project,
    Role,
    SchemaVersion,
    StoredElement,
)
from matchui.projects.models.runs import Proposal, Run, WordVectors

__all__ = [
    "FilePart",
    "Invitation",
    "Member",
    "Memory",
    "PairRow",
    "Policy",
    "Project",
    "Proposal",
    "ReferenceLink",
    "Role",
    "Run",
    "SchemaVersion",
    "StoredElement",
    "StoredLink",
    "StoredRecollection",
    "Suggestion",
    "WordVectors",
    "pair_in",
]
